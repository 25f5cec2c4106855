import type { LoggedEvent } from './events';

/** The events that the conversation stands on, without those that a rewind went back over. */
export function activeBranch(events: readonly LoggedEvent[]): LoggedEvent[] {
  const kept: LoggedEvent[] = [];
  let ceiling = Infinity;
  for (const event of events.toReversed()) {
    if (event.seq > ceiling) continue;
    if (event.type === 'rewound') ceiling = event.toSeq;
    else kept.push(event);
  }
  return kept.reverse();
}
