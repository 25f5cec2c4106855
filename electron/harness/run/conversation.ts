// The part of a session in which the model works.
import type { TurnOutcome, UserMessage } from '#shared/events';
import { Halt } from './halt';
import { inspect, inspectSuite } from './inspection';
import { spentLimit, turnAllowance } from './limits';
import { noteSection, paragraphs } from './opening';
import type { Stretch } from './parts';
import type { Judgement, OpenSession } from './run-store';
import { judge, standingOf, takeReminder } from './standing';

const MAX_STEPS = 150;
const MAX_REPEATS = 5;

/** Counts what the session spends and what nobody answers, as it happens, so that a crash loses neither. */
function keepAccount(stretch: Stretch, open: OpenSession): Disposable {
  const { sessions, permissions } = stretch.project;
  const listeners = new DisposableStack();
  listeners.use(
    sessions.events.on(({ session, event }) => {
      if (session !== open.id || (event.type !== 'reply' && event.type !== 'spent')) return;
      open.costUsd += event.spend.costUsd ?? 0;
      if (event.type === 'reply') open.steps += 1;
      stretch.save();
    }),
  );
  listeners.use(
    permissions.declined.on(({ sessionId, text }) => {
      if (sessionId === open.id && !open.declined.includes(text)) open.declined.push(text);
    }),
  );
  return listeners;
}

async function send(stretch: Stretch, open: OpenSession, text: string): Promise<TurnOutcome> {
  const { project, run, signal } = stretch;
  const session = project.sessions.get(open.id);
  const message: UserMessage = { author: 'relevo', text, attachments: [] };
  const limits = { ...turnAllowance(run), maxSteps: MAX_STEPS - open.steps, maxRepeats: MAX_REPEATS };
  const others = new Set(project.shell.processes());
  const stop = (): void => void session.stop();

  await using turn = new AsyncDisposableStack();
  turn.use(keepAccount(stretch, open));
  signal.throwIfAborted();
  signal.addEventListener('abort', stop);
  turn.defer(() => signal.removeEventListener('abort', stop));
  // What the model leaves running could go on changing the files while they are judged and committed.
  turn.defer(async () => {
    const left = project.shell.processes().filter((each) => each.owner === 'agent' && !others.has(each));
    await Promise.all(left.map((each) => each.stop()));
  });
  return await session.send(message, limits);
}

/** One turn of the model's. Throws a Halt for an ending that is not the work's own. */
export async function takeTurn(stretch: Stretch, open: OpenSession, text: string): Promise<void> {
  const { project, run, signal } = stretch;
  open.turn = undefined;
  stretch.save();
  stretch.show({ text: open.title });
  // The initializer can move its app off a stranger's port. Later, that is for the user to settle.
  using _blocked =
    open.kind === 'initializer'
      ? undefined
      : project.proof.blocked.on(({ message }) => stretch.halt(new Halt('blocked', message)));
  const outcome = await send(stretch, open, text);
  if (outcome.status === 'done') open.reply = outcome.text;
  else {
    signal.throwIfAborted();
    if (outcome.status === 'interrupted') throw new Halt('paused', 'The session was stopped.');
    if (outcome.isOutage) throw new Halt('blocked', outcome.text);
  }

  stretch.save();
  if (outcome.status !== 'limit') open.turn = { status: outcome.status, text: outcome.text };
  else if (open.steps >= MAX_STEPS)
    open.turn = { status: 'failed', text: `The session used all of its ${MAX_STEPS} turns.` };
  else {
    const limit = spentLimit(run) ?? outcome.text;
    // Half a list is of no use, so the initializer goes on when the run does.
    if (open.kind === 'initializer') throw new Halt('limit', limit);
    open.turn = { status: 'cut_short', text: limit };
  }
  stretch.save();
}

/** Sends a message that holds the user's note, which is then used up. */
export async function takeTurnWithNote(stretch: Stretch, open: OpenSession, text: string): Promise<void> {
  const { project, store } = stretch;
  const { note } = store;
  using _delivered = project.sessions.events.on(({ session, event }) => {
    if (note && session === open.id && event.type === 'user_message' && store.note === note) store.note = '';
  });
  await takeTurn(stretch, open, text);
}

/** Goes on with a turn that a pause or a crash ended. */
export async function resumeTurn(stretch: Stretch, open: OpenSession): Promise<void> {
  const { project, store } = stretch;
  const tasks = project.proof.features.entries(open.id).filter(({ key }) => key in open.tasks);
  const text = paragraphs(
    'The run was interrupted, and goes on now. Your changes are still in the files. Your processes have ended, and configure_app with no fields starts the app again.',
    tasks
      .map(({ number, description, status }) => `- Feature ${number} [${status}]: ${description}`)
      .join('\n'),
    'Check how far your last step got, and finish the work.',
    noteSection(store.note),
  );
  await takeTurnWithNote(stretch, open, text);
}

/** Holds the model to its task until the work is sound or the reminders are used up, and then judges it. */
export async function seeThrough(stretch: Stretch, open: OpenSession): Promise<Judgement> {
  while (!open.judgement) {
    const suite = await inspectSuite(stretch);
    const inspection = await inspect(stretch, open.id);
    const standing = standingOf(open, stretch.project.proof.features.entries(open.id), inspection, suite);
    const broken = standing.regressions.flatMap(({ features }) => features.map((each) => each.description));
    open.caught = [...new Set([...open.caught, ...broken])];
    const reminder = open.turn?.status === 'done' && takeReminder(open, standing);
    if (reminder) await takeTurn(stretch, open, reminder);
    else open.judgement = judge(open, standing);
  }
  stretch.save();
  return open.judgement;
}
