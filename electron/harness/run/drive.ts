// The run loop: open a session, let the model work, judge the work, close the session, and again.
import { formatCount } from '#shared/format';
import type { Ending, SessionRecord } from '#shared/long-run';
import { summarizeSuite } from '#shared/suite';
import { WORK_OF_RUN } from '../suite/suite';
import { assign, type Assignment, INITIALIZER } from './assignment';
import { closeSession } from './closing';
import { resumeTurn, seeThrough, takeTurnWithNote } from './conversation';
import { saveGoal } from './goal';
import { Halt } from './halt';
import { demandSuiteAllowed, inspect, type Inspection } from './inspection';
import { sessionLimit } from './limits';
import { codingOpening, initializerOpening } from './opening';
import type { RunOptions, Stretch } from './parts';
import type { OpenSession } from './run-store';
import { statusesAt } from './standing';
import { beginWork, endWork, returnToWork, suspectsFor, takeBranch } from './work-tree';

export const NEEDS_LEAVE =
  'A long run edits files and runs commands with nobody there to approve them. It needs the auto mode, or rules that allow both.';

/** Relevo itself runs the start script, which the agent writes, so that must be within what the user allows. */
export async function mayWorkAlone({ permissions }: RunOptions): Promise<boolean> {
  const mayEdit = await permissions.wouldAllow('write_file', [{ kind: 'edit', path: 'init.sh' }]);
  return mayEdit && permissions.wouldAllow('run_command', [{ kind: 'command', command: 'bash init.sh' }]);
}

function endingOfList({ project: { proof } }: Stretch): Ending {
  const { passing, total, parked } = proof.features.counts();
  const { length: proposed } = proof.waiting().proposed;
  const waiting =
    proposed > 0
      ? ` The agent proposes ${formatCount(proposed, 'more feature')}, for you to accept or decline.`
      : '';
  const latest = proof.suite.state?.latest;
  const tests = latest?.failure
    ? ` ${summarizeSuite(latest)} No session of this run is known to have caused that.`
    : '';
  if (total === 0) return { kind: 'blocked', text: 'The feature list is empty. Start a run with a goal.' };
  if (passing === total)
    return {
      kind: 'done',
      text: `${total === 1 ? 'The one feature is' : `All ${total} features are`} proven.${tests}${waiting}`,
    };
  return {
    kind: 'parked',
    text: `${passing} of ${total} features are proven, and ${parked} parked for you.${tests}${waiting}`,
  };
}

/** With no inspection, the session is the initializer. */
async function openSession(
  stretch: Stretch,
  { kind, title, tasks }: Assignment,
  inspection?: Inspection,
): Promise<OpenSession> {
  const { project, run } = stretch;
  const { features } = project.proof;
  const entries = features.entries();
  const broken = tasks.length > 0 ? tasks : entries;
  const suspects = kind === 'mending' ? await suspectsFor(stretch, broken) : [];
  await takeBranch(stretch);
  if (inspection || run.sessions.length === 0) project.proof.suite.forget(WORK_OF_RUN);
  if (!inspection && run.goal) await saveGoal(project, run.goal);
  for (const { key } of tasks) await features.beginWork(key);

  const number = run.sessions.length + 1;
  const open: OpenSession = {
    id: project.sessions.create({ kind: 'build', title: `${number}. ${title}` }).id,
    number,
    kind,
    title,
    suspects,
    startedAt: Date.now(),
    openedAtActiveMs: run.activeMs,
    costUsd: 0,
    steps: 0,
    reply: '',
    caught: [],
    declined: [],
    reminders: { unfinished: 0, broken: 0 },
    tasks: Object.fromEntries(tasks.map(({ key, record }) => [key, record.attempts])),
    before: statusesAt(entries, inspection),
  };
  const text = inspection ? await codingOpening(stretch, open, inspection) : initializerOpening(stretch);
  run.open = open;
  await takeTurnWithNote(stretch, open, text);
  return open;
}

/** Throws a Halt when there is nothing to do, or no allowance to do it with. */
async function openNextSession(stretch: Stretch): Promise<OpenSession> {
  const { project, run } = stretch;
  if (!(await mayWorkAlone(project))) throw new Halt('blocked', NEEDS_LEAVE);
  await demandSuiteAllowed(stretch);
  // Before the app starts, since that may write a lock file or the like, which is no change of the user's.
  await beginWork(stretch);
  const inspection = run.needsInitializer ? undefined : await inspect(stretch);
  const assignment = inspection
    ? assign(project.proof.features.entries(), !inspection.fault, project.settings.featuresPerSession)
    : INITIALIZER;
  if (!assignment) {
    const { kind, text } = endingOfList(stretch);
    throw new Halt(kind, text);
  }
  const limit = sessionLimit(run);
  if (limit) throw new Halt('limit', limit);
  return openSession(stretch, assignment, inspection);
}

/** Picks up what an earlier stretch left in the files. */
async function recover(stretch: Stretch): Promise<void> {
  const { project, run } = stretch;
  const { open } = run;
  const isBegun = open && project.sessions.eventsOf(open.id).some(({ type }) => type === 'user_message');
  await returnToWork(stretch);
  if (open && !open.judgement) await takeBranch(stretch);
  if (open && !isBegun) {
    // The user has deleted the session, or it never heard its task.
    if (open.steps === 0) run.open = undefined;
    else open.turn = { status: 'cut_short', text: 'The session was deleted.' };
  }
  if (!run.open && !run.needsInitializer) endWork(stretch);
}

/** Ends only by throwing, with a Halt for every ending that is foreseen. */
export async function drive(stretch: Stretch, onClosed: (record: SessionRecord) => void): Promise<never> {
  const { project, run, signal } = stretch;
  await recover(stretch);
  for (;;) {
    signal.throwIfAborted();
    project.proof.phase.run = (run.open ? run.open.kind === 'initializer' : run.needsInitializer)
      ? 'initializer'
      : 'coding';
    const open = run.open ?? (await openNextSession(stretch));
    if (!open.turn) await resumeTurn(stretch, open);
    const { record, relapse } = await closeSession(stretch, open, await seeThrough(stretch, open));
    onClosed(record);
    if (relapse) throw new Halt('failed', relapse);
    if (record.result === 'planned' && run.reviewsList) {
      throw new Halt('review', 'Read it through, change what you like, and then start building.');
    }
  }
}
