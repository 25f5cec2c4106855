// The lasting record of what Relevo has replaced, and the question that it asks before it replaces the user's work.
import { z } from 'zod';
import { formatCount } from './format';

/** A branch, a tag or a stash entry, by its commit before and after. A missing side did not exist. */
const refChangeSchema = z.object({
  name: z.string(),
  before: z.string().optional(),
  after: z.string().optional(),
  /** Set for an entry of the stash. */
  stashMessage: z.string().optional(),
});
export type RefChange = z.infer<typeof refChangeSchema>;

export const historyEntrySchema = z.object({
  version: z.literal(1),
  id: z.string(),
  at: z.number(),
  /** The checkout that it happened in. */
  root: z.string(),
  /**
   * `edit` is the agent's edit of a file that checkpoints leave out. `put-back` is Relevo's repair of what a command
   * destroyed, and `loss` is what went while a command ran and may have been the user's doing.
   */
  kind: z.enum(['rewind', 'revert', 'restore', 'undo', 'edit', 'put-back', 'loss']),
  /** The message that a rewind went back to, or the command that was running. */
  subject: z.string().optional(),
  paths: z.array(z.string()),
  /** Checkpoints that hold `paths`. `after` is missing if Relevo ended halfway. */
  files: z.object({ before: z.string(), after: z.string().optional() }).optional(),
  refs: z.array(refChangeSchema).optional(),
  /** What was put back and replaced nothing, such as a deleted secret file. */
  repaired: z.array(z.string()).optional(),
  /** The session that was rewound. */
  session: z.string().optional(),
  /** Where its conversation stood before, if that moved. */
  conversationSeq: z.int().optional(),
  undoes: z.string().optional(),
});
export type HistoryEntry = z.infer<typeof historyEntrySchema>;

export interface Risk {
  /** A path, or the name of a ref. */
  name: string;
  /** When it changed: outside the agent's calls, during one of its commands, or since what is being taken back. */
  cause: 'outside' | 'command' | 'since';
}

/** The user's choice for each risk that they were shown. */
export const answerSchema = z.object({ replace: z.array(z.string()), keep: z.array(z.string()) });
export type RiskAnswer = z.infer<typeof answerSchema>;

export type Replacement =
  /** Nothing has been done. `laterMessages` would leave the conversation. */
  | { status: 'asks'; risks: Risk[]; laterMessages?: number }
  /** `entry` is missing when nothing differed. `leftAlone` could not be replaced. */
  | { status: 'done'; entry?: HistoryEntry; leftAlone: string[] };

/** A risk that has come up since the user answered needs the question again. */
export function isUnanswered(risks: Risk[], answer: RiskAnswer | undefined): boolean {
  const answered = new Set([...(answer?.replace ?? []), ...(answer?.keep ?? [])]);
  return risks.some(({ name }) => !answered.has(name));
}

export function describeRef({ name, stashMessage }: RefChange): string {
  if (stashMessage !== undefined) return `stash “${stashMessage}”`;
  return name.replace(/^refs\/heads\//, 'branch ').replace(/^refs\/tags\//, 'tag ');
}

export function listNames(names: string[], limit = 5): string {
  return names.slice(0, limit).join(', ') + (names.length > limit ? ` and ${names.length - limit} more` : '');
}

/** One line that says only what did happen. */
export function describeEntry(entry: HistoryEntry, all: readonly HistoryEntry[]): string {
  const { kind, subject, paths, refs = [], repaired = [], conversationSeq, undoes } = entry;
  const names = listNames([...repaired, ...refs.map(describeRef), ...paths]);
  switch (kind) {
    case 'rewind': {
      const parts = [
        conversationSeq !== undefined && 'the conversation',
        paths.length > 0 && formatCount(paths.length, 'file'),
      ];
      return `Rewound ${parts.filter(Boolean).join(' and ') || 'nothing'}${subject ? ` to before “${subject}”` : ''}`;
    }
    case 'revert':
      return `Reverted ${names}`;
    case 'restore':
      return `Restored an earlier ${names}`;
    case 'edit':
      return `The agent edited ${names}, which a rewind leaves alone`;
    case 'put-back':
      return `Put back ${names} after “${subject}”`;
    case 'loss':
      return `Changed or removed while “${subject}” ran: ${names}`;
    case 'undo': {
      const undone = all.find(({ id }) => id === undoes);
      if (!undone) return `Undid an earlier change${names && ` to ${names}`}`;
      const earlier = describeEntry(undone, all);
      if (undone.kind !== 'undo') return `Undid: ${earlier}`;
      return earlier.replace(/^\w+/, (verb) => (verb === 'Undid' ? 'Redid' : 'Undid'));
    }
  }
}

/** The entries that stand undone: an undo that was itself undone does not count. `entries` are newest first. */
export function undoneAmong(entries: readonly { id: string; undoes?: string }[]): Set<string> {
  const undone = new Set<string>();
  for (const { id, undoes } of entries) if (undoes && !undone.has(id)) undone.add(undoes);
  return undone;
}

/** A rewind that the first release logged has no entry of its own until it is looked for. */
export function entryIdOf(session: string, rewound: { seq: number; entry?: string }): string {
  return rewound.entry ?? `${session}-${rewound.seq}`;
}
