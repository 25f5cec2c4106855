// The review of a run's branch.
import type { FeatureStatus, labelsOfProof } from './features';
import type { Frame } from './steps';

export interface ReviewedFeature {
  key: string;
  description: string;
  status: FeatureStatus;
}

/** Commits that belong together: those of a feature, or of the features that one session proved, or one of no feature. */
export interface ReviewItem {
  /** Its first commit. */
  id: string;
  title: string;
  features: ReviewedFeature[];
  /** Oldest first. */
  commits: { id: string; subject: string }[];
  isDropped: boolean;
  /** The base branch has it. */
  isMerged: boolean;
}

export interface OpenReview {
  state: 'present';
  branch: string;
  tip: string;
  /** The commit that the items come after. */
  since?: string;
  /** Missing where the run committed to the default branch itself. */
  base?: { branch: string; commit: string; isMerged: boolean; canFastForward: boolean };
  /** Only a branch that Relevo made can be discarded. */
  isRelevos: boolean;
  features: { passing: number; total: number };
  items: ReviewItem[];
}

export type Review =
  | OpenReview
  | { state: 'none' }
  | { state: 'deleted'; branch: string }
  | { state: 'discarded'; branch: string; ref: string };

export interface FeatureProof {
  frames: Frame[];
  labels: ReturnType<typeof labelsOfProof>;
  /** The check's steps in words, or its command. */
  check: string[];
  /** The end of what a command printed. */
  output?: string;
}

/** What fails without a feature. */
export interface Breakage {
  features: { key: string; description: string; failure: string }[];
  /** The app does not start, or the project's tests fail. */
  problem?: string;
}

/** `held`: nothing has changed, since the user has yet to agree to the breakage. */
export type DropOutcome = { status: 'held'; breakage: Breakage } | { status: 'dropped'; text: string };

export interface PullRequestDraft {
  title: string;
  body: string;
  remote: string;
  /** Commits of the base branch that the remote lacks, and that a push would publish too. */
  unpushed: number;
}
