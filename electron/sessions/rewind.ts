import { activeBranch } from '#shared/active-branch';
import type { EventOf, LoggedEvent } from '#shared/events';
import { SetupError } from '../support/setup-error';
import type { SessionServices } from './services';
import type { Session } from './session';

const MAX_FILES_NAMED = 5;

type Files = Pick<SessionServices, 'checkpoints' | 'warn'>;

/** The conversation before the user's message `seq`, which is a point where no call is open. */
export function eventsBefore(session: Session, seq: number): LoggedEvent[] {
  const events = activeBranch(session.log.all());
  if (!events.some((event) => event.seq === seq && event.type === 'user_message')) {
    throw new SetupError('That message is no longer part of the conversation.');
  }
  return events.filter((event) => event.seq < seq);
}

/** A message sent in read-only mode has no checkpoint of its own; the next one, if any, is as good. */
function checkpointAt(session: Session, seq: number): string | undefined {
  const checkpoints = activeBranch(session.log.all()).filter((event) => event.type === 'checkpoint');
  const own = checkpoints.find(({ messageSeq }) => messageSeq === seq);
  return (own ?? checkpoints.find((event) => event.seq > seq && !event.callId))?.id;
}

async function changedBetween({ checkpoints }: Files, from: string, to?: string): Promise<Set<string>> {
  return new Set((await checkpoints.changes(from, to)).map(({ path }) => path));
}

async function restore(
  { checkpoints, warn }: Files,
  id: string | undefined,
  only?: Set<string>,
): Promise<{ filesBefore?: string; filesAfter?: string }> {
  if (!id) return {};
  const filesBefore = await checkpoints.take();
  const leftAlone = await checkpoints.restore(id, only && [...only]);
  if (leftAlone.length > 0) {
    const named = leftAlone.slice(0, MAX_FILES_NAMED).join(', ');
    warn(
      `The rewind left alone ${leftAlone.length} files that are now ignored or in a nested repository: ${named}`,
    );
  }
  return { filesBefore, filesAfter: await checkpoints.take() };
}

/** The files that a rewind to message `seq` would put back, and that have changed outside this session's calls. */
export async function editsLostByRewind(session: Session, project: Files, seq: number): Promise<string[]> {
  const target = checkpointAt(session, seq);
  if (!target) return [];
  const later = activeBranch(session.log.all()).filter(
    (event) => event.type === 'checkpoint' && event.seq > seq,
  ) as EventOf<'checkpoint'>[];
  let outside = new Set<string>();
  let from = target;
  for (const { id, callId } of [...later, { id: await project.checkpoints.take(), callId: undefined }]) {
    if (!callId && id !== from) outside = outside.union(await changedBetween(project, from, id));
    from = id;
  }
  return [...outside.intersection(await changedBetween(project, target))];
}

function lastRewind(session: Session): EventOf<'rewound'> {
  const last = session.log.all().findLast((event) => event.type === 'rewound');
  if (!last || last.isUndo) throw new SetupError('There is no rewind to undo.');
  return last;
}

async function changedBy(
  { filesBefore, filesAfter }: EventOf<'rewound'>,
  project: Files,
): Promise<Set<string>> {
  if (!filesBefore) return new Set();
  // Or a file that the rewind removed, and that has been made anew, would pass for one that was only ignored.
  await project.checkpoints.take();
  return changedBetween(project, filesBefore, filesAfter);
}

/** The files that the last rewind put back, and that have changed again since. */
export async function editsLostByUndo(session: Session, project: Files): Promise<string[]> {
  const last = lastRewind(session);
  if (!last.filesAfter) return [];
  return [...(await changedBy(last, project)).intersection(await changedBetween(project, last.filesAfter))];
}

export async function rewind(
  session: Session,
  project: Files,
  { seq, files, conversation }: { seq: number; files: boolean; conversation: boolean },
): Promise<void> {
  using _lock = session.hold();
  eventsBefore(session, seq);
  const restored = await restore(project, files ? checkpointAt(session, seq) : undefined);
  const toSeq = conversation ? seq - 1 : session.log.conversation.lastSeq;
  session.log.record({ type: 'rewound', toSeq, ...restored });
  if (restored.filesBefore && !conversation) {
    session.log.record({
      type: 'notice',
      text: 'The user put the files back as they were at an earlier message.',
    });
  }
}

/** Touches only the files that the rewind did. */
export async function undoRewind(session: Session, project: Files): Promise<void> {
  using _lock = session.hold();
  const last = lastRewind(session);
  const { filesBefore } = await restore(project, last.filesBefore, await changedBy(last, project));
  const tookOnlyFiles = last.toSeq === last.seq - 1;
  const toSeq = tookOnlyFiles ? session.log.conversation.lastSeq : last.seq - 1;
  session.log.record({ type: 'rewound', toSeq, filesBefore, isUndo: true });
  if (filesBefore && tookOnlyFiles)
    session.log.record({ type: 'notice', text: 'The user undid that rewind of the files.' });
}
