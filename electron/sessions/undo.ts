// Takes back any entry of the history: its files, its refs and its conversation. That is an entry too.
import { activeBranch } from '#shared/active-branch';
import {
  describeRef,
  entryIdOf,
  type HistoryEntry,
  isUnanswered,
  type RefChange,
  type Replacement,
  type Risk,
  type RiskAnswer,
} from '#shared/history';
import type { Checkpoints } from '../workspace/checkpoints/checkpoints';
import type { NewEntry } from '../workspace/checkpoints/history';
import { replaceFiles, risksOfRestoring } from '../workspace/checkpoints/replace';
import { readRefs, revertRefs, valueOf } from '../workspace/git/refs';
import { safeGit } from '../workspace/git/safe-git';
import { logRewind } from './rewind';
import type { Session } from './session';

/** The user's messages that would leave the conversation if it went on from `toSeq`. */
function messagesDropped(session: Session, toSeq: number, sinceMs: number): number {
  const log = session.log.all();
  const kept = new Set(activeBranch(log.filter(({ seq }) => seq <= toSeq)));
  return activeBranch(log).filter(
    (event) => event.type === 'user_message' && event.at >= sinceMs && !kept.has(event),
  ).length;
}

/** What taking these changes back would do to the refs as they are now. */
async function refsToMove(root: string, changes: RefChange[]): Promise<{ move: RefChange; risk?: Risk }[]> {
  if (changes.length === 0) return [];
  const now = await readRefs(safeGit(root));
  return changes.flatMap((change) => {
    const current = valueOf(now, change);
    if (current === change.before) return [];
    const risk =
      current === change.after ? undefined : ({ name: describeRef(change), cause: 'since' } as const);
    return { move: { ...change, before: current, after: change.before }, risk };
  });
}

/** `session` is the one that the entry rewound, unless that has been deleted. */
export async function undo(
  { root, checkpoints }: { root: string; checkpoints: Checkpoints },
  undone: HistoryEntry,
  { session, answer }: { session?: Session; answer?: RiskAnswer } = {},
): Promise<Replacement> {
  using _lock = session?.hold();
  const { files, paths, conversationSeq } = undone;
  const toSeq = session && conversationSeq;
  const refs = await refsToMove(root, undone.refs ?? []);
  const risks = [
    ...(files ? await risksOfRestoring(checkpoints, { from: files.before, to: files.after }, paths) : []),
    ...refs.flatMap(({ risk }) => risk ?? []),
  ];
  const laterMessages = session && toSeq !== undefined ? messagesDropped(session, toSeq, undone.at) : 0;
  if (isUnanswered(risks, answer) || (laterMessages > 0 && !answer))
    return { status: 'asks', risks, laterMessages };

  const kept = new Set(answer?.keep);
  const moves = refs.map(({ move }) => move).filter((move) => !kept.has(describeRef(move)));
  const about: NewEntry = {
    kind: 'undo',
    undoes: undone.id,
    session: session?.id,
    conversationSeq: toSeq === undefined ? undefined : session?.log.conversation.lastSeq,
    refs: moves.length > 0 ? moves : undefined,
  };
  const reversed = moves.map((move) => ({ ...move, before: move.after, after: move.before }));
  if (reversed.length > 0) await revertRefs(safeGit(root), reversed);
  const wanted = paths.filter((file) => !kept.has(file));
  const replaced =
    files && (await replaceFiles(checkpoints, about, wanted, () => checkpoints.put(files.before, wanted)));
  const hasMore = toSeq !== undefined || moves.length > 0;
  const entry = replaced?.entry ?? (hasMore ? checkpoints.history.save(about) : undefined);
  const leftAlone = replaced?.value ?? [];
  if (entry && session) logRewind(session, entry, { toSeq, leftAlone });
  return { status: 'done', entry, leftAlone };
}

/** Gives the rewinds that the first release logged their entries, with the files where those are still kept. */
export async function adoptRewinds(session: Session, checkpoints: Checkpoints): Promise<void> {
  const logged = session.log.all().filter((event) => event.type === 'rewound');
  const known = new Set(checkpoints.history.list().map(({ id }) => id));
  for (const [index, event] of logged.entries()) {
    const { seq, at, toSeq, isUndo, filesBefore: before, filesAfter: after, entry } = event;
    const id = entryIdOf(session.id, event);
    if (entry || known.has(id)) continue;
    const files = before &&
      after &&
      [before, after].every((each) => checkpoints.has(each)) && { before, after };
    const previous = logged[index - 1];
    checkpoints.history.save({
      id,
      at,
      kind: isUndo ? 'undo' : 'rewind',
      undoes: isUndo && previous ? entryIdOf(session.id, previous) : undefined,
      session: session.id,
      conversationSeq: toSeq === seq - 1 ? undefined : seq - 1,
      ...(files && {
        files,
        paths: (await checkpoints.changes(files.before, files.after)).map(({ path }) => path),
      }),
    });
  }
}
