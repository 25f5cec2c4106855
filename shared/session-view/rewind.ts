import type { EventOf, LoggedEvent } from '../events';
import { formatCount } from '../format';
import { entryIdOf, undoneAmong } from '../history';

/** The latest rewind that stands, while the conversation has not gone on. Older ones are in the history. */
export function standingRewind(session: string, log: readonly LoggedEvent[]): EventOf<'rewound'> | undefined {
  const goneOnAt = log.findLastIndex(({ type }) => type === 'user_message' || type === 'reply');
  const rewinds = log.slice(goneOnAt + 1).filter((event) => event.type === 'rewound');
  const undone = undoneAmong(
    rewinds
      .map((event, index) => {
        // The first release could undo only the rewind just before, and so did not name it.
        const previous = event.isUndo ? rewinds[index - 1] : undefined;
        return {
          id: entryIdOf(session, event),
          undoes: event.undoes ?? (previous && entryIdOf(session, previous)),
        };
      })
      .reverse(),
  );
  return rewinds.findLast((event) => !event.isUndo && !undone.has(entryIdOf(session, event)));
}

/** Says only what did go back. */
export function describeRewind({
  seq,
  toSeq,
  filesBefore,
  filesAfter,
  fileCount,
}: EventOf<'rewound'>): string {
  const files = filesBefore !== filesAfter && (fileCount ? formatCount(fileCount, 'file') : 'files');
  if (toSeq === seq - 1) return files ? `Rewound ${files}.` : 'Nothing was rewound.';
  return files ? `Rewound the conversation and ${files}.` : 'Rewound the conversation. No file was changed.';
}
