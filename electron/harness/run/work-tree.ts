// The run's use of the user's repository, around each session.
import { FEATURE_LIST_FILE, PROGRESS_FILE } from '#shared/features';
import { HARNESS_PATHS } from '../../workspace/files/confinement';
import { shortId } from '../../workspace/git/git-facts';
import type { Draft } from '../../workspace/repository/draft';
import type { CommitOptions } from '../../workspace/repository/repository';
import type { FeatureEntry } from '../features/entries';
import type { Stretch } from './parts';
import type { OpenSession } from './run-store';

const BRANCH_PREFIX = 'relevo/';
const MAX_SUSPECTS = 20;

function commitOptions({ project, run }: Stretch, message: string): CommitOptions {
  return { message, earlier: run.work?.earlier, secrets: Object.values(project.proof.secrets.all()) };
}

/** Notes which changes are the user's. A folder with no history gets a first commit, to have one to return to. */
export async function beginWork(stretch: Stretch): Promise<void> {
  const { repository, run } = stretch;
  if (run.work) return;
  await repository.init();
  const { branch, commit } = await repository.head();
  if (!commit) {
    run.branch = branch;
    stretch.save();
    await repository.commit(commitOptions(stretch, 'Add the project as it was before the first session'));
  }
  run.work = { earlier: await repository.recordEarlierChanges([PROGRESS_FILE]) };
  stretch.save();
}

/** Moves to the branch that the session's work will go to, and takes its head as the last good commit. */
export async function takeBranch(stretch: Stretch): Promise<void> {
  const { repository, run } = stretch;
  const { branch, commit } = await repository.head();
  const isOurs = branch !== undefined && (branch === run.branch || branch.startsWith(BRANCH_PREFIX));
  const day = new Date().toISOString().slice(0, 10);
  run.branch =
    run.ownBranch && commit && !isOurs ? await repository.startBranch(`${BRANCH_PREFIX}${day}`) : branch;
  // The user's edits to the list and the checks go in first, or a rollback would take them along.
  if (commit && !run.open && !run.needsInitializer) {
    const options = commitOptions(stretch, 'Update the feature list and its checks');
    await repository.commit({ ...options, only: HARNESS_PATHS });
  }
  if (run.work) run.work.good = (await repository.head()).commit;
  stretch.save();
}

export function endWork(stretch: Stretch): void {
  const { work } = stretch.run;
  stretch.run.work = undefined;
  stretch.save();
  if (work) stretch.repository.forgetEarlierChanges(work.earlier);
}

/** Call when the run stops. */
export async function leaveWork(stretch: Stretch): Promise<void> {
  const { project, run } = stretch;
  if (!run.open && !run.needsInitializer) endWork(stretch);
  if (run.work) run.work.leftAt ??= await project.checkpoints.take().catch(() => undefined);
}

/** Files that have changed while the run stood still are the user's, unless the session had changed them too. */
export async function returnToWork(stretch: Stretch): Promise<void> {
  const { project, repository, run } = stretch;
  if (!run.work) return;
  const events = run.open ? project.sessions.eventsOf(run.open.id) : [];
  const logged = events.filter((event) => event.type === 'checkpoint');
  const [first, last] = [logged.at(0)?.id, run.work.leftAt ?? logged.at(-1)?.id];
  // After a crash in the middle of a call, what has changed since is most likely that call's doing.
  const wasInCall =
    !run.work.leftAt && events.findLast(({ type }) => type.startsWith('tool_'))?.type === 'tool_decided';
  if (last && !wasInCall && !run.open?.judgement) {
    const changed = async (from: string, to?: string): Promise<string[]> =>
      (await project.checkpoints.changes(from, to).catch(() => [])).map((change) => change.path);
    const ours = new Set([PROGRESS_FILE, ...(await changed(first ?? last, last))]);
    const users = (await changed(last)).filter((file) => !ours.has(file));
    await repository.addEarlierChanges(run.work.earlier, users);
  }
  run.work.leftAt = undefined;
  stretch.save();
}

export function commitWork(stretch: Stretch, message: string): Promise<Draft> {
  return stretch.repository.commit(commitOptions(stretch, message));
}

/** Gives the side branch. The list stays, since the user may have edited it, and so do the notes and the user's checks. */
export async function setWorkAside(stretch: Stretch, open: OpenSession): Promise<string | undefined> {
  const { project, repository, run } = stretch;
  const { proof } = project;
  const good = run.work?.good;
  if (!good) return undefined;
  const usersChecks = proof.features
    .entries()
    .flatMap(({ saved }) => (saved?.check.author === 'user' ? saved.path : []));
  await proof.stopApp();
  const { branch } = await proof.trustFiles(() =>
    repository.setAside({
      ...commitOptions(stretch, `Set aside: ${open.title}\n\n${open.judgement?.cause ?? ''}`),
      good,
      branch: `relevo-set-aside/session-${open.number}`,
      keep: [FEATURE_LIST_FILE, PROGRESS_FILE, ...usersChecks],
    }),
  );
  return branch;
}

/** What has changed, outside the run, since these features last passed. */
export async function suspectsFor({ repository, run }: Stretch, broken: FeatureEntry[]): Promise<string[]> {
  const passes = broken.flatMap(({ record }) => record.lastPassed ?? []);
  const since = passes.toSorted((a, b) => (a.at ?? 0) - (b.at ?? 0)).at(-1)?.commit;
  const own = new Set(run.sessions.map(({ commit }) => commit));
  const commits = since ? await repository.commitsSince(since) : [];
  const files = (await repository.uncommitted()).filter(({ path }) => path !== FEATURE_LIST_FILE);
  return [
    ...commits.filter(({ id }) => !own.has(id)).map(({ id, subject }) => `Commit ${shortId(id)}: ${subject}`),
    ...files.map(({ path }) => `Uncommitted change to ${path}`),
  ].slice(0, MAX_SUSPECTS);
}
