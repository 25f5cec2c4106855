import { z } from 'zod';
import type { NamedScore } from '../challenge';
import {
  type Caveat,
  type CheckBody,
  type Culprit,
  type Feature,
  type FeatureCounts,
  type FeatureRow,
  type FeatureStatus,
  newFeatureSchema,
  type ProofRecord,
  type Rewording,
  secretNameSchema,
  type Verdict,
  type Waiting,
} from '../features';
import type { FaultReport } from '../recording';
import type { SuiteState } from '../suite';
import { command, project } from './command';

const key = z.string();

export interface FeatureOverview {
  rows: FeatureRow[];
  waiting: Waiting;
  /** Why the list or a check cannot be read, with its file and line. */
  listError?: string;
  /** The user has yet to hear that checks will change the app's data. */
  owesWarning: boolean;
  /** The replay that the user started, while it runs. */
  replay?: { done: number; total: number };
  suite?: SuiteState;
  /** The session that covers the app, while it runs. */
  covering?: { spentUsd: number; limitUsd: number };
}

export interface FeatureDetail {
  number: number;
  status: FeatureStatus;
  caveat?: Caveat;
  unproven?: string;
  score?: NamedScore;
  rewording?: Rewording;
  feature: Feature;
  /** The saved check or, with no `checkPath`, the last one that the agent tried. */
  check?: CheckBody;
  checkPath?: string;
  author?: string;
  proof?: ProofRecord;
  latest?: Verdict;
  objection?: string;
  report?: FaultReport;
  brokenBy?: Culprit;
  parked?: string;
  /** What the user has answered, each time that it was parked. */
  answers: { question: string; answer: string }[];
  attempts: number;
  costUsd: number;
  /** The files that changed between the checkpoints before the work and at the proof. */
  work?: { from: string; to: string; files: string[] };
  /** Scripts of a command check that differ from their accepted text. */
  changedScripts: { name: string; patch: string }[];
}

export const featureCommands = {
  'features.overview': command({ project }).returns<FeatureOverview>(),
  /** Undefined with no list, or an unreadable one. */
  'features.counts': command({ project }).returns<(FeatureCounts & { unreplayed: number }) | undefined>(),
  'features.detail': command({ project, key }).returns<FeatureDetail>(),
  /** One file of a detail's `work`. Empty when it is too long to show. */
  'features.patch': command({
    project,
    from: z.string(),
    to: z.string(),
    path: z.string(),
  }).returns<string>(),
  /** Adds a feature or, given its `key`, edits one. Gives its key. */
  'features.save': command({
    project,
    key: key.optional(),
    feature: newFeatureSchema.extend({ browser: z.boolean() }),
  }).returns<string>(),
  /** `to` is the new index. */
  'features.move': command({ project, key, to: z.int().min(0) }),
  'features.remove': command({ project, key }),
  /** Makes the feature failing again, and deletes its check. */
  'features.reopen': command({ project, key }),
  /** The answer is told to each later session that works on the feature. */
  'features.unpark': command({ project, key, answer: z.string().max(20_000).optional() }),
  /** Replays one feature's check in the visible browser or, with no `key`, every saved check out of sight. */
  'features.replay': command({ project, key: key.optional() }).returns<
    { passed: number; failed: number } | undefined
  >(),
  /** Finds the commit that broke a feature. Undefined once stopped. */
  'features.bisect': command({ project, key }).returns<Culprit | undefined>(),
  /** `progress` is set while faults are being planted. */
  'features.scores': command({ project }).returns<{
    scores: NamedScore[];
    progress?: { done: number; total: number };
  }>(),
  /** Plants faults in a copy, and says how it went. Undefined once stopped. */
  'features.challenge': command({ project }).returns<string | undefined>(),
  /** Drops what is said to be unproven of the feature. */
  'features.acceptAsProven': command({ project, key }),
  /** Stops a search for a commit and a challenge too. */
  'features.stopReplay': command({ project }),
  /** Agrees that the check still covers the feature as it is worded now. */
  'features.acceptWording': command({ project, key }),
  'features.acceptScripts': command({ project, key }),
  'features.answerProposals': command({ project, descriptions: z.array(z.string()), accept: z.boolean() }),
  'features.answerDisplaced': command({ project, id: z.string(), takeBack: z.boolean() }),
  /** Names only: a value never comes back to the window. */
  'features.secrets': command({ project }).returns<{ names: string[]; hasKeyring: boolean }>(),
  /** With no value, removes the secret. */
  'features.setSecret': command({
    project,
    name: secretNameSchema,
    value: z.string().min(1).max(50_000).optional(),
  }),
};

export interface FeaturePushes {
  'features.changed': { project: string };
  'features.bisecting': { project: string; text: string };
  /** Checks are about to change the data of an app that Relevo did not create. */
  'features.warned': { project: string; text: string };
}
