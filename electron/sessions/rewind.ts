import { activeBranch } from '#shared/active-branch';
import type { LoggedEvent } from '#shared/events';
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

/** Gives the checkpoint that undoes it. */
async function restore({ checkpoints, warn }: Files, id: string | undefined): Promise<string | undefined> {
  if (!id) return undefined;
  const before = await checkpoints.take();
  const leftAlone = await checkpoints.restore(id);
  if (leftAlone.length > 0) {
    const named = leftAlone.slice(0, MAX_FILES_NAMED).join(', ');
    warn(
      `The rewind left alone ${leftAlone.length} files that are now ignored or in a nested repository: ${named}`,
    );
  }
  return before;
}

export async function rewind(
  session: Session,
  project: Files,
  { seq, files, conversation }: { seq: number; files: boolean; conversation: boolean },
): Promise<void> {
  using _lock = session.hold();
  eventsBefore(session, seq);
  const filesBefore = await restore(project, files ? checkpointAt(session, seq) : undefined);
  const toSeq = conversation ? seq - 1 : session.log.conversation.lastSeq;
  session.log.record({ type: 'rewound', toSeq, filesBefore });
  if (filesBefore && !conversation) {
    session.log.record({
      type: 'notice',
      text: 'The user put the files back as they were at an earlier message.',
    });
  }
}

export async function undoRewind(session: Session, project: Files): Promise<void> {
  using _lock = session.hold();
  const last = session.log.all().findLast((event) => event.type === 'rewound');
  if (!last || last.isUndo) throw new SetupError('There is no rewind to undo.');
  const filesBefore = await restore(project, last.filesBefore);
  const tookOnlyFiles = last.toSeq === last.seq - 1;
  const toSeq = tookOnlyFiles ? session.log.conversation.lastSeq : last.seq - 1;
  session.log.record({ type: 'rewound', toSeq, filesBefore, isUndo: true });
  if (filesBefore && tookOnlyFiles)
    session.log.record({ type: 'notice', text: 'The user undid that rewind of the files.' });
}
