// Takes a feature out of a branch, with one new commit that reverts its own.
import { FEATURE_LIST_FILE, PROGRESS_FILE } from '#shared/features';
import { formatCount } from '#shared/format';
import type { RunActivity } from '#shared/long-run';
import type { Breakage, OpenReview, ReviewItem } from '#shared/review';
import { summarizeSuite } from '#shared/suite';
import { AppFailure } from '../../app/portable/app-failure';
import type { Checkout } from '../../checkout/checkout';
import { describeFailure } from '../../checks/failure-groups';
import { type FeatureEntry, hasBeenProven } from '../../features/entries';
import { setFields } from '../../features/files/feature-list';
import { SetupError } from '../../support/setup-error';
import { type CommitGraph, revertLine } from '../../workspace/repository/commit-graph';
import type { Repository } from '../../workspace/repository/repository';
import { shortened } from '../assignment';
import { paragraphs } from '../opening';
import { entryAfter } from '../progress-file';

const SUBJECT_CHARACTERS = 72;

interface Source {
  graph: CommitGraph;
  repository: Repository;
  review: Pick<OpenReview, 'tip' | 'items'>;
  /** The features at the tip. */
  entries: Pick<FeatureEntry, 'key' | 'saved'>[];
}

/** The commit, on top of the tip, that no branch points to yet. The list and the notes are edited, since every session writes to them. */
export async function draftDrop(
  { graph, repository, review, entries }: Source,
  item: ReviewItem,
): Promise<string> {
  const { tip, items } = review;
  const commits = item.commits.map(({ id }) => id);
  const keys = new Set(item.features.map(({ key }) => key));
  const checks = entries.flatMap(({ key, saved }) => (keys.has(key) && saved ? saved.path : []));
  const reverted = await graph.revert(tip, commits, [FEATURE_LIST_FILE, PROGRESS_FILE, ...checks]);
  if ('conflicts' in reverted) {
    const later = items.find((other) => other.commits.some(({ id }) => id === reverted.laterCommit));
    const isFeature = Boolean(later?.features.length);
    const name = later ? `The later ${isFeature ? 'feature' : 'commit'} “${later.title}”` : 'Later work';
    throw new SetupError(
      `${name} rests on it, in ${reverted.conflicts.join(', ')}, so nothing has changed. ` +
        (isFeature ? 'Drop that one first, or ask' : 'Ask') +
        ' the agent to take the feature out.',
    );
  }

  const files = new Map<string, string | undefined>();
  // A check from before the feature's work, such as one that the user recorded, stays.
  for (const file of checks) files.set(file, await repository.textAt(`${item.id}^`, file));
  const list = await repository.textAt(tip, FEATURE_LIST_FILE);
  const failing = entries.flatMap(({ key }, index) =>
    keys.has(key) ? [[index, { passes: false }] as const] : [],
  );
  if (list) files.set(FEATURE_LIST_FILE, setFields(list, new Map(failing)));
  const notes = await repository.textAt(tip, PROGRESS_FILE);
  const note = 'The user read this work and reverted it, so it is no longer in the files.';
  if (notes)
    files.set(PROGRESS_FILE, notes + entryAfter(notes, `## Dropped: ${shortened(item.title)}`, note));
  const subject = shortened(`Drop: ${item.title}`, SUBJECT_CHARACTERS);
  return graph.commit(reverted.tree, tip, files, paragraphs(subject, commits.map(revertLine).join('\n')));
}

interface Trial {
  signal: AbortSignal;
  show: (activity: RunActivity) => void;
  /** Keys of the only checks to replay. By default all that are proven, and the project's tests. */
  only?: string[];
  /** Tests that failed with the feature too are not held against its absence. */
  didTestsFail: boolean;
}

/** Replays the checks in a checkout that lacks the feature. Gives what fails there and did not before, and how many pass. */
export async function tryWithout(
  { proof }: Checkout,
  { signal, show, only, didTestsFail }: Trial,
): Promise<Breakage & { passed: number }> {
  const entries = proof.features
    .entries()
    .filter((entry) => hasBeenProven(entry) && (only?.includes(entry.key) ?? true));
  try {
    show({ text: 'Starting the app' });
    if (!only && entries.length === 0) await proof.startApp(signal);
    const { outcomes } = await proof.replayAll({
      signal,
      entries,
      asItIs: true,
      onProgress: ({ done, total }) =>
        show({ text: 'Replaying the other checks', progress: { done, total } }),
    });
    const command = !only && proof.suite.command;
    if (command) show({ text: "Running the project's tests" });
    const tests = command ? await proof.suite.run(command, signal) : undefined;
    return {
      features: outcomes.flatMap(({ entry: { key, description, status }, verdict: { failure } }) =>
        failure && status !== 'regressed' ? { key, description, failure: describeFailure(failure) } : [],
      ),
      problem: tests?.failure && !didTestsFail ? summarizeSuite(tests) : undefined,
      passed: outcomes.filter(({ verdict }) => !verdict.failure).length,
    };
  } catch (error) {
    if (!(error instanceof AppFailure)) throw error;
    return { features: [], problem: error.message, passed: 0 };
  }
}

export function describeTrial({ features, problem, passed }: Breakage & { passed: number }): string {
  const failing = features.map(({ description }) => description).join('; ');
  return [
    passed > 0 && `${formatCount(passed, 'other check')} passed without it.`,
    failing && `No longer passing: ${failing}.`,
    problem,
  ]
    .filter(Boolean)
    .join(' ');
}
