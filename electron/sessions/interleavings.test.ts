import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { message, openEngine } from '../../e2e/support/engine';
import { promptText } from '../../e2e/support/model';
import { startStandIn } from '../../e2e/support/stand-in/server';
import { rewind } from './rewind';

const WINDOW_TOKENS = 16_000;
const names = ['a', 'b', 'c', 'd', 'e', 'f'];
const files = Object.fromEntries(names.map((name) => [name, `${name} is a line of this file\n`.repeat(250)]));

const call = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom(...names).map((path) => ({ name: 'read_file', input: { path } })) },
  fc.constantFrom(
    { name: 'update_memory', input: { notes: ['a note'] } },
    { name: 'delegate', input: { task: 'Look.' } },
    { name: 'write_file', input: { path: 'refused', content: 'x' } },
    { name: 'read_file', json: '{"path":' },
  ),
);
const reply = fc.oneof(
  {
    weight: 8,
    arbitrary: fc.record({
      text: fc.constantFrom(undefined, 'Working.', ' '),
      calls: fc.array(call, { maxLength: 3 }),
      stop: fc.constantFrom(
        ...Array(8).fill(undefined),
        'max_tokens',
        'refusal',
        'model_context_window_exceeded',
      ),
    }),
  },
  fc.constant({ error: { status: 529, message: 'Overloaded', headers: { 'retry-after-ms': '1' } } }),
);
/** Each happens after so many events of the running turn, or when the turn ends. */
const disturbance = fc.record({
  kind: fc.constantFrom('stop', 'crash', 'queue', 'compact', 'edit memory', 'rewind'),
  afterEvents: fc.nat(25),
});

function afterEvents(session, count, turn) {
  const { promise, resolve } = Promise.withResolvers<void>();
  const listener = session.log.events.on(() => --count <= 0 && resolve());
  return Promise.race([promise, turn]).finally(() => listener[Symbol.dispose]());
}

test('any interleaving of stops, crashes, queued messages and compactions leaves a history that is accepted', async () => {
  let replies = [];
  const standIn = await startStandIn(
    ({ purpose }) => (purpose === 'agent' && replies.shift()) || { text: `A ${purpose} reply.` },
    { contextTokens: WINDOW_TOKENS },
  );
  onTestFinished(() => standIn.close());
  const engine = openEngine(standIn.url, {
    files,
    mode: 'read-only',
    settings: { contextWindowTokens: WINDOW_TOKENS },
  });

  /** Every append is a transaction, so a kill leaves exactly the events so far, in a process that knows nothing else. */
  async function crash(session) {
    const { id } = engine.store.create({ kind: 'chat', title: 'Survivor' });
    engine.store.copy(session.log.all(), id);
    await session.stop();
    return engine.sessions.get(id);
  }

  async function disturb(session, kind) {
    if (kind === 'crash') return crash(session);
    if (kind === 'queue') void session.send(message('Also this.'));
    if (kind === 'compact' && session.log.conversation.window.opening) void session.compact();
    if (kind === 'edit memory') session.editMemory({ task: 'Edited', plan: [], notes: [] });
    if (kind === 'stop' || kind === 'rewind') await session.stop();
    const { requests } = session.log.conversation;
    if (kind === 'rewind' && requests.length > 1) {
      await rewind(session, engine.checkpoints, {
        seq: requests.at(-1).seq,
        files: false,
        conversation: true,
      });
    }
    return session;
  }

  const scenario = [
    fc.array(reply, { minLength: 8, maxLength: 25 }),
    fc.array(disturbance, { minLength: 2, maxLength: 8 }),
  ] as const;
  await fc.assert(
    fc.asyncProperty(...scenario, async (script, disturbances) => {
      replies = [...script];
      let session = engine.sessions.create();
      void session.send(message('Never touch the persimmon.'));
      for (const { kind, afterEvents: count } of disturbances) {
        await afterEvents(session, count, session.continue());
        session = await disturb(session, kind);
      }
      await session.continue();
      replies = [];
      expect(await session.send(message('Finish.'))).toEqual({ status: 'done', text: 'A agent reply.' });
      expect(standIn.rejected.splice(0)).toEqual([]);
      expect(promptText(standIn.requests.splice(0).at(-1))).toContain('Never touch the persimmon.');
    }),
    { seed: 20261225, numRuns: 25 },
  );
});
