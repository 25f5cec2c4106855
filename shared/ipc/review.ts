import { z } from 'zod';
import type { RunActivity } from '../long-run';
import type { DropOutcome, FeatureProof, PullRequestDraft, Review } from '../review';
import type { FileChange } from './changes';
import { command, project } from './command';
import { run } from './long-run';

const commit = z.string().regex(/^[0-9a-f]{40,64}$/);
/** With no `from`, the commit `to` alone. */
const commits = { from: commit.optional(), to: commit };
/** `tip` is the commit that the user has seen. A branch that has moved since is left alone. */
const seen = { project, run, tip: commit };

export const reviewCommands = {
  'review.open': command({ project, run }).returns<Review>(),
  'review.changes': command({ project, ...commits }).returns<FileChange[]>(),
  /** `patch` is missing when it is too long to show. */
  'review.patch': command({ project, ...commits, path: z.string().min(1) }).returns<{ patch?: string }>(),
  'review.proof': command({ project, tip: commit, key: z.string() }).returns<FeatureProof>(),
  /** This and the two after it give what was done, in words. */
  'review.merge': command(seen).returns<string>(),
  'review.discard': command(seen).returns<string>(),
  'review.restore': command({ project, run }).returns<string>(),
  /** `despite` holds the keys of the features that the user has agreed to see fail. Undefined once stopped. */
  'review.drop': command({ ...seen, item: commit, despite: z.array(z.string()).optional() }).returns<
    DropOutcome | undefined
  >(),
  'review.stop': command({ project }),
  'review.draftPullRequest': command(seen).returns<PullRequestDraft>(),
  'review.openPullRequest': command({ ...seen, title: z.string().trim().min(1), body: z.string() }).returns<{
    url: string;
    isNew: boolean;
  }>(),
};

export interface ReviewPushes {
  'review.activity': { project: string; activity: RunActivity };
}
