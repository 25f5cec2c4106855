// The one way in which Relevo replaces the user's files: what is there goes into the history first.
import {
  type HistoryEntry,
  isUnanswered,
  type Replacement,
  type Risk,
  type RiskAnswer,
} from '#shared/history';
import type { Checkpoints } from './checkpoints';
import type { NewEntry } from './history';

/** Those of `paths` that differ between two checkpoints. */
export async function differing(
  checkpoints: Checkpoints,
  [a, b]: [string, string],
  paths: string[],
): Promise<string[]> {
  const [first, second] = await Promise.all([checkpoints.versions(a), checkpoints.versions(b)]);
  return paths.filter((file) => first.get(file) !== second.get(file));
}

/** Runs `work`, which may replace `paths` and nothing else. There is no entry unless something was replaced. */
export async function replaceFiles<Value>(
  checkpoints: Checkpoints,
  about: NewEntry,
  paths: string[],
  work: () => Promise<Value>,
): Promise<{ entry?: HistoryEntry; value: Value }> {
  const { history } = checkpoints;
  const before = await checkpoints.capture(paths);
  // It is saved first, so that a failure or a crash halfway can be undone too.
  const begun = history.save({ ...about, paths, files: { before } });
  const [outcome] = await Promise.allSettled([work()]);
  const after = await checkpoints.capture(paths);
  const replaced = await differing(checkpoints, [before, after], paths);
  const entry =
    replaced.length > 0 ? history.save({ ...begun, paths: replaced, files: { before, after } }) : undefined;
  if (!entry) history.remove(begun.id);
  if (outcome.status === 'rejected') throw outcome.reason;
  return { entry, value: outcome.value };
}

/** Those of `paths` that going back to `from` would replace, and that are not as `to` left them. */
export async function risksOfRestoring(
  checkpoints: Checkpoints,
  { from, to = from }: { from: string; to?: string },
  paths: string[],
): Promise<Risk[]> {
  const current = await checkpoints.capture(paths);
  const due = await differing(checkpoints, [current, from], paths);
  return (await differing(checkpoints, [current, to], due)).map((name) => ({ name, cause: 'since' }));
}

/** Makes `paths` exactly what they are in `from`, after asking about those that have changed since `to`. */
export async function restoreFiles(
  checkpoints: Checkpoints,
  about: NewEntry,
  { from, to, paths }: { from: string; to?: string; paths: string[] },
  answer?: RiskAnswer,
): Promise<Replacement> {
  const risks = await risksOfRestoring(checkpoints, { from, to }, paths);
  if (isUnanswered(risks, answer)) return { status: 'asks', risks };
  const wanted = [...new Set(paths).difference(new Set(answer?.keep))];
  const { entry, value } = await replaceFiles(checkpoints, about, wanted, () =>
    checkpoints.put(from, wanted),
  );
  return { status: 'done', entry, leftAlone: value };
}
