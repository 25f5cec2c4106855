// Sorts a branch's commits by the feature that each was for.
import type { SessionRecord } from '#shared/long-run';
import type { ReviewedFeature, ReviewItem } from '#shared/review';
import type { LoggedCommit } from '../../workspace/repository/commit-graph';
import { nameOf } from '../assignment';

type Session = Pick<SessionRecord, 'commit' | 'kind' | 'title' | 'result' | 'gained' | 'given'>;

/** A revert that was itself reverted does not count. */
function revertedAmong(commits: LoggedCommit[]): Set<string> {
  const reverted = new Set<string>();
  for (const { id, reverts } of commits.toReversed())
    if (!reverted.has(id)) for (const other of reverts) reverted.add(other);
  return reverted;
}

/** A session that proved nothing has still left its work on the branch, unless that was rolled back. */
function featuresOf(session: Session | undefined, features: ReviewedFeature[]): ReviewedFeature[] {
  if (!session || session.result === 'set_aside') return [];
  const { gained, given, title } = session;
  if (gained.length > 0) return features.filter(({ key }) => gained.includes(key));
  if (given) return given.length === 1 ? features.filter(({ key }) => key === given[0]) : [];
  // Version 1 of a run's record names a session's task only in its title.
  const name = title.replace(/^(Fix|Mend): /, '');
  return features.filter((feature) => [title, name].includes(nameOf([feature])));
}

/** `commits` are oldest first, and so are the items. */
export function itemsOf(
  commits: (LoggedCommit & { isMerged: boolean })[],
  sessions: Session[],
  listed: ReviewedFeature[],
): ReviewItem[] {
  const byCommit = new Map(sessions.map((session) => [session.commit, session]));
  const reverted = revertedAmong(commits);
  const items = new Map<string, ReviewItem>();
  for (const { id, subject, isMerged } of commits) {
    const session = byCommit.get(id);
    const isDropped = reverted.has(id);
    const own = featuresOf(session, listed).map(({ key, description, status }) => ({
      key,
      description,
      status,
    }));
    const group = JSON.stringify([isDropped, own.map(({ key }) => key)]);
    // A fix to a feature from before the branch is not that feature.
    const features = session?.kind === 'mending' && !items.has(group) ? [] : own;
    const key = features.length > 0 ? group : id;
    const title = features.length > 1 ? nameOf(features) : (features[0]?.description ?? subject);
    const item = items.get(key) ?? { id, title, features, commits: [], isDropped, isMerged };
    item.commits.push({ id, subject });
    items.set(key, item);
  }
  return [...items.values()];
}
