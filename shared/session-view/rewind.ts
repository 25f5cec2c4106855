import type { SessionView } from './view';

/** What the last rewind took back, while it is still the last thing that the user did. */
export function undoableRewind({ log }: SessionView): 'files' | 'conversation' | 'both' | undefined {
  const last = log.findLast(({ type }) => type === 'rewound' || type === 'user_message' || type === 'reply');
  if (last?.type !== 'rewound' || last.isUndo) return undefined;
  if (!last.filesBefore) return 'conversation';
  return last.toSeq === last.seq - 1 ? 'files' : 'both';
}
