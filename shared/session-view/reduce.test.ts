import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { LiveEvent, LoggedEvent, PlanItem, ReplyPart, SessionEvent } from '../events';
import type { Spend } from '../models';
import { summarizeCall } from './call-summary';
import { applyEvents, EMPTY_VIEW } from './reduce';
import { describeRewind, standingRewind } from './rewind';
import { cacheHitRate } from './spending';

const SPEND: Spend = {
  purpose: 'agent',
  model: 'claude-opus-5-6',
  usage: { input: 10, cacheWrite: 90, cacheRead: 300, output: 20 },
  costUsd: 0.25,
};

const said = (text: string): SessionEvent => ({
  type: 'user_message',
  author: 'user',
  text,
  attachments: [],
});
const replied = (...parts: ReplyPart[]): SessionEvent => ({ type: 'reply', parts, spend: SPEND });
const answered = (text: string) => replied({ type: 'text', text });
const called = (id: string) => replied({ type: 'tool_call', id, name: 'read_file', input: { path: 'a.js' } });
const resulted = (callId: string, how: 'read' | 'written' = 'read'): SessionEvent => ({
  type: 'tool_result',
  callId,
  text: how,
  isError: false,
  files: [{ path: 'a.js', hash: how, how }],
});
const planned = (...plan: PlanItem[]): SessionEvent => ({
  type: 'memory_changed',
  memory: { task: '', plan, notes: [] },
});
const delta = (index: number, text: string): LiveEvent => ({ type: 'delta', index, kind: 'text', text });

const numbered = (events: SessionEvent[]): LoggedEvent[] =>
  events.map((event, index) => ({ ...event, seq: index + 1, at: index }));
const viewOf = (...events: SessionEvent[]) => applyEvents(EMPTY_VIEW, numbered(events));

describe('the conversation', () => {
  test('shows each part of a reply that has something to show', () => {
    const { items } = viewOf(
      said('Hello'),
      replied(
        { type: 'thinking', thinking: '', signature: 's' },
        { type: 'redacted_thinking', data: 'd' },
        { type: 'thinking', thinking: 'Hm', signature: 's' },
        { type: 'text', text: 'Hi' },
      ),
      { type: 'turn_ended', status: 'done', text: 'Hi' },
    );
    expect(items.map(({ kind }) => kind)).toEqual(['message', 'thinking', 'text']);
    expect(new Set(items.map(({ key }) => key)).size).toBe(3);
  });

  test('gathers all that happens to a call, and pins checkpoints', () => {
    const { items } = viewOf(
      said('Go'),
      called('c1'),
      { type: 'checkpoint', id: 'before', messageSeq: 1 },
      { type: 'tool_decided', callId: 'c1', decision: { allowed: true, by: 'user' } },
      { type: 'child_started', callId: 'c1', session: 'child' },
      resulted('c1'),
      { type: 'checkpoint', id: 'after', callId: 'c1' },
    );
    expect(items).toMatchObject([
      { checkpoint: 'before' },
      { decision: { by: 'user' }, children: ['child'], result: { text: 'read' }, checkpoint: 'after' },
    ]);
  });

  test('gives a result to the latest call when a server repeats its ids', () => {
    const view = viewOf(called('c'), resulted('c', 'written'), called('c'), resulted('c', 'read'));
    expect(view.items).toMatchObject([{ result: { text: 'written' } }, { result: { text: 'read' } }]);
    expect([...view.files]).toEqual([['a.js', 'written']]);
  });

  test('shows the plan once a turn, where it last changed', () => {
    const [open, done] = [false, true].map((isDone) => ({ text: 'Fix', done: isDone }));
    const { items } = viewOf(
      said('A'),
      planned(open!),
      answered('1'),
      planned(done!),
      said('B'),
      planned(done!),
    );
    expect(items).toMatchObject([{ text: 'A' }, { text: '1' }, { plan: [done] }, { text: 'B' }]);
  });

  test('marks a compaction, after which the size of the context is not known', () => {
    const handover = { summary: 'So far', text: '', keepFromSeq: 1 };
    expect(viewOf(answered('1')).contextTokens).toBe(420);
    const view = viewOf(answered('1'), {
      type: 'window_opened',
      instructions: '',
      workspace: '',
      tools: [],
      handover,
    });
    expect(view.items).toMatchObject([{}, { kind: 'compaction', text: 'So far' }]);
    expect(view.contextTokens).toBeGreaterThan(0);
    expect(view.contextTokens).toBeLessThan(420);
  });

  test('keeps the cause of a failure, and the outcome until the next turn', () => {
    const failure: SessionEvent = { type: 'turn_ended', status: 'failed', text: 'Bad key' };
    expect(viewOf(failure)).toMatchObject({ outcome: { status: 'failed' }, items: [{ text: 'Bad key' }] });
    expect(viewOf(failure, said('Again')).outcome).toBeUndefined();
  });
});

describe('spending', () => {
  test('adds up by purpose, and counts unknown prices apart', () => {
    const view = viewOf(answered('1'), {
      type: 'spent',
      spend: { ...SPEND, purpose: 'subagent', costUsd: null },
    });
    expect(view.spending).toMatchObject({ requests: 2, unpriced: 1, costUsd: 0.25 });
    expect(view.spendingByPurpose).toMatchObject({ agent: { unpriced: 0 }, subagent: { unpriced: 1 } });
    expect(cacheHitRate(view.spending)).toBe(0.75);
    expect(cacheHitRate(EMPTY_VIEW.spending)).toBe(0);
  });
});

describe('a rewind', () => {
  const turns = [said('A'), answered('1'), said('B'), planned({ text: 'Fix', done: false }), answered('2')];

  test('takes back the conversation and the memory, but not the cost', () => {
    const view = viewOf(...turns, { type: 'rewound', toSeq: 2 });
    expect(view).toMatchObject({ items: [{ text: 'A' }, { text: '1' }], memory: { plan: [] } });
    expect(view.spending.costUsd).toBe(0.5);
  });

  test('is announced by what it did, until it is undone or the conversation goes on', () => {
    const announced = (...events) => {
      const rewind = standingRewind('session', viewOf(...turns, ...events).log);
      return rewind && describeRewind(rewind);
    };
    const rewound: SessionEvent = { type: 'rewound', toSeq: 2, filesBefore: 'x' };
    const undo: SessionEvent = { type: 'rewound', toSeq: 5, isUndo: true };
    expect(viewOf(...turns, rewound, undo).items).toEqual(viewOf(...turns).items);
    expect(announced(rewound, undo)).toBeUndefined();
    expect(announced(rewound)).toBe('Rewound the conversation and files.');
    expect(announced({ ...rewound, toSeq: 5, fileCount: 2 })).toBe('Rewound 2 files.');
    expect(announced({ type: 'rewound', toSeq: 2 })).toBe('Rewound the conversation. No file was changed.');
    expect(announced({ type: 'rewound', toSeq: 5 })).toBe('Nothing was rewound.');
    expect(announced(rewound, said('C'))).toBeUndefined();
  });
});

describe('live events', () => {
  const streaming = applyEvents(viewOf(said('A')), [delta(0, 'He'), delta(1, '!'), delta(0, 'llo')]);

  test('build up the reply, and leave the items alone', () => {
    expect(streaming.stream.map(({ text }) => text)).toEqual(['Hello', '!']);
    expect(applyEvents(streaming, [delta(1, '!')]).items).toBe(streaming.items);
  });

  test('are dropped when the reply or a new activity arrives', () => {
    expect(applyEvents(streaming, [{ ...answered('Hello!'), seq: 2, at: 0 }]).stream).toEqual([]);
    const retried = applyEvents(streaming, [
      { type: 'activity', activity: { kind: 'thinking' } },
      delta(0, 'Hi'),
    ]);
    expect(retried.stream).toMatchObject([{ text: 'Hi' }]);
  });
});

test('any batching of a log, with overlaps, gives the same view and changes no earlier one', async () => {
  const event = fc.oneof(
    fc.constantFrom(said('A'), answered('1'), called('c'), resulted('c'), resulted('c', 'written')),
    fc.boolean().map((done) => planned({ text: 'Fix', done })),
    fc.nat(30).map((toSeq): SessionEvent => ({ type: 'rewound', toSeq })),
  );
  const batching = fc.property(
    fc.array(event, { size: 'medium' }),
    fc.integer({ min: 1, max: 7 }),
    (events, size) => {
      const log = numbered(events);
      let view = EMPTY_VIEW;
      for (let start = 0; start < log.length; start += size) {
        const [before, copy] = [view, structuredClone(view)];
        view = applyEvents(view, log.slice(Math.max(0, start - 2), start + size));
        expect(before).toEqual(copy);
      }
      expect(view).toEqual(applyEvents(EMPTY_VIEW, log));
    },
  );
  await fc.assert(batching, { seed: 1, numRuns: 60 });
});

test('a call is summed up in one line, whatever its input', () => {
  const steps = [
    { action: 'goto', url: '/' },
    { action: 'click', target: { role: 'button', name: 'Save' } },
  ];
  expect(summarizeCall({ name: 'browser', input: { steps } }).subject).toBe('goto /, click Save');
  expect(summarizeCall({ name: 'run_command', input: { command: 'a &&\n  b' } })).toEqual({
    verb: 'Run',
    subject: 'a && b',
  });
  expect(summarizeCall({ name: 'browser', input: { steps: [null] } }).subject).toBe('');
  expect(summarizeCall({ name: 'read_file', input: { path: {} } }).subject).toBe('');
  expect(summarizeCall({ name: 'constructor', input: {} }).verb).toBe('constructor');
});
