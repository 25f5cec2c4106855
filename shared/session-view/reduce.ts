import { activeBranch } from '../active-branch';
import type { LiveEvent, LoggedEvent } from '../events';
import { EMPTY_BRANCH, extendBranch } from './branch';
import { addSpend, NO_SPENDING } from './spending';
import type { SessionView, StreamedPart } from './view';

export const EMPTY_VIEW: SessionView = {
  ...EMPTY_BRANCH,
  log: [],
  spending: NO_SPENDING,
  spendingByPurpose: {},
  activity: { kind: 'idle' },
  queue: [],
  stream: [],
};

/** Logged events that the view already holds are skipped, so a snapshot and a stream may overlap. */
export function applyEvents(view: SessionView, events: readonly (LoggedEvent | LiveEvent)[]): SessionView {
  const next = { ...view };
  const lastSeq = view.log.at(-1)?.seq ?? -Infinity;
  const logged: LoggedEvent[] = [];
  for (const event of events) {
    if (event.type === 'reply' || event.type === 'activity') next.stream = EMPTY_VIEW.stream;
    if (event.type === 'activity') next.activity = event.activity;
    else if (event.type === 'queue') next.queue = event.messages;
    else if (event.type === 'delta') next.stream = appendDelta(next.stream, event);
    else if (event.seq > lastSeq) logged.push(event);
  }
  return logged.length > 0 ? appendToLog(next, logged) : next;
}

function appendDelta(stream: readonly StreamedPart[], { index, kind, text }: StreamedPart): StreamedPart[] {
  if (!stream.some((part) => part.index === index)) return [...stream, { index, kind, text }];
  return stream.map((part) => (part.index === index ? { ...part, text: part.text + text } : part));
}

function appendToLog(view: SessionView, events: LoggedEvent[]): SessionView {
  const log = view.log.concat(events);
  const branch = events.some(({ type }) => type === 'rewound')
    ? extendBranch(EMPTY_BRANCH, activeBranch(log))
    : extendBranch(view, events);
  let { spending, spendingByPurpose } = view;
  for (const event of events) {
    if (event.type !== 'reply' && event.type !== 'spent') continue;
    const { purpose } = event.spend;
    spending = addSpend(spending, event.spend);
    spendingByPurpose = {
      ...spendingByPurpose,
      [purpose]: addSpend(spendingByPurpose[purpose] ?? NO_SPENDING, event.spend),
    };
  }
  return { ...view, ...branch, log, spending, spendingByPurpose };
}
