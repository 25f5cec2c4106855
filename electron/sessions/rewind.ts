import { activeBranch } from '#shared/active-branch';
import type { EventOf, LoggedEvent } from '#shared/events';
import {
  type HistoryEntry,
  isUnanswered,
  listNames,
  type Replacement,
  type Risk,
  type RiskAnswer,
} from '#shared/history';
import { SetupError } from '../support/setup-error';
import type { Checkpoints } from '../workspace/checkpoints/checkpoints';
import type { NewEntry } from '../workspace/checkpoints/history';
import { replaceFiles } from '../workspace/checkpoints/replace';
import type { Session } from './session';

const MAX_FILES_NAMED = 20;

interface RewindRequest {
  /** The user's message to go back to. */
  seq: number;
  files: boolean;
  conversation: boolean;
  answer?: RiskAnswer;
}

function messageAt(events: LoggedEvent[], seq: number): EventOf<'user_message'> {
  const message = events.find((event) => event.seq === seq);
  if (message?.type !== 'user_message')
    throw new SetupError('That message is no longer part of the conversation.');
  return message;
}

/** The conversation before the user's message `seq`, which is a point where no call is open. */
export function eventsBefore(session: Session, seq: number): LoggedEvent[] {
  const events = activeBranch(session.log.all());
  return events.slice(0, events.indexOf(messageAt(events, seq)));
}

async function changedBetween(checkpoints: Checkpoints, from: string, to: string): Promise<string[]> {
  return from === to ? [] : (await checkpoints.changes(from, to)).map(({ path }) => path);
}

/** Why each file that changed along these checkpoints may hold the user's work. Only an edit is surely the agent's. */
async function doubtsAlong(
  checkpoints: Checkpoints,
  trail: Pick<EventOf<'checkpoint'>, 'id' | 'callId' | 'written'>[],
): Promise<Map<string, Risk['cause']>> {
  const doubts = new Map<string, Risk['cause']>();
  for (const [index, { id, callId, written = [] }] of trail.entries()) {
    for (const file of await changedBetween(checkpoints, trail[index - 1]?.id ?? id, id)) {
      if (!callId || (written.length > 0 && !written.includes(file))) doubts.set(file, 'outside');
      else if (written.length === 0 && !doubts.has(file)) doubts.set(file, 'command');
    }
  }
  return doubts;
}

/** What a rewind of the files would replace, and what it cannot. `since` are the events from its message on. */
async function planFiles(
  checkpoints: Checkpoints,
  since: LoggedEvent[],
): Promise<{ target?: string; paths: string[]; risks: Risk[]; unheld: string[] }> {
  const taken = since.filter((event) => event.type === 'checkpoint');
  // A message sent in read-only mode has no checkpoint of its own; the next one, if any, is as good.
  const start =
    taken.find(({ messageSeq }) => messageSeq === since[0]?.seq) ?? taken.find(({ callId }) => !callId);
  if (!start) return { paths: [], risks: [], unheld: [] };

  const now = await checkpoints.take();
  const changed = await changedBetween(checkpoints, now, start.id);
  const trail = [...taken.slice(taken.indexOf(start)).filter(({ id }) => checkpoints.has(id)), { id: now }];
  const doubts = await doubtsAlong(checkpoints, trail);
  const edited = since
    .flatMap((event) => (event.type === 'tool_result' && event.files) || [])
    .flatMap(({ path, how }) => (how === 'written' ? path : []));
  const unheld = new Set([...changed, ...edited].filter((file) => checkpoints.leavesOut(file)));
  const paths = changed.filter((file) => !unheld.has(file));
  const risks = paths.flatMap((name) => {
    const cause = doubts.get(name);
    return cause ? { name, cause } : [];
  });
  return { target: start.id, paths, risks, unheld: [...unheld] };
}

/** What the model would otherwise get wrong. A conversation that moves together with its files needs no word. */
function noticeOf({ kind, paths, conversationSeq }: HistoryEntry, leftAlone: string[]): string {
  const how = kind === 'undo' ? 'before a rewind' : 'at an earlier message';
  return [
    conversationSeq === undefined &&
      `The user put these files back as they were ${how}: ${listNames(paths, MAX_FILES_NAMED)}. No other file was changed.`,
    leftAlone.length > 0 &&
      `The user went back in time, but these files were not put back: ${listNames(leftAlone, MAX_FILES_NAMED)}.`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** Logs what a rewind or its undoing did. The conversation goes on from `toSeq`, or else from where it is. */
export function logRewind(
  session: Session,
  entry: HistoryEntry,
  { toSeq = session.log.conversation.lastSeq, leftAlone }: { toSeq?: number; leftAlone: string[] },
): void {
  const { id, undoes, files, paths } = entry;
  session.log.record({
    type: 'rewound',
    toSeq,
    entry: id,
    ...(undoes && { undoes, isUndo: true }),
    ...(files && { filesBefore: files.before, filesAfter: files.after, fileCount: paths.length }),
    ...(leftAlone.length > 0 && { leftAlone }),
  });
  const text = noticeOf(entry, leftAlone);
  if (text && session.log.conversation.requests.length > 0) session.log.record({ type: 'notice', text });
}

/** Goes back to just before a message, unless the user has yet to answer for files that may hold their work. */
export async function rewind(
  session: Session,
  checkpoints: Checkpoints,
  { seq, files, conversation, answer }: RewindRequest,
): Promise<Replacement> {
  using _lock = session.hold();
  const events = activeBranch(session.log.all());
  const message = messageAt(events, seq);
  const since = files ? events.slice(events.indexOf(message)) : [];
  const { target, paths, risks, unheld } = await planFiles(checkpoints, since);
  if (isUnanswered(risks, answer)) return { status: 'asks', risks };

  const about: NewEntry = {
    kind: 'rewind',
    subject: message.text,
    session: session.id,
    conversationSeq: conversation ? session.log.conversation.lastSeq : undefined,
  };
  const wanted = [...new Set(paths).difference(new Set(answer?.keep))];
  const replaced =
    target && wanted.length > 0
      ? await replaceFiles(checkpoints, about, wanted, () => checkpoints.restore(target, wanted))
      : undefined;
  const entry = replaced?.entry ?? (conversation ? checkpoints.history.save(about) : undefined);
  const leftAlone = [...new Set([...unheld, ...paths]).difference(new Set(entry?.paths))];
  if (entry) logRewind(session, entry, { toSeq: conversation ? seq - 1 : undefined, leftAlone });
  return { status: 'done', entry, leftAlone };
}
