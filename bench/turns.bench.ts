// The harness's own cost, beside that of other agents.
import { startStandIn } from '../e2e/support/stand-in/server';
import { expect, test } from '../e2e/support/test';
import { type Agent, CLAUDE_CODE, PI, relevoAgent, timeTurns } from './support/agents';
import { compare, median, report } from './support/figures';
import { memoryMiB } from './support/memory';

const ROUNDS = 3;

const tenLines = (index) => Array.from({ length: 10 }, (_, line) => `file ${index}, line ${line}`).join('\n');
const filesFor = (turns) =>
  Object.fromEntries(Array.from({ length: turns }, (_, index) => [`f${index}.txt`, tenLines(index)]));

const reading = (agent: Agent, folder, turns: number) => ({
  turns,
  callAt: (turn) => agent.read(`${folder.root}/f${turn}.txt`),
  resultAt: (turn) => `file ${turn}, line 9`,
});

const echoing = (agent: Agent) => ({
  turns: 50,
  // Two spaces, so that the result differs from the command.
  callAt: (turn) => agent.run(`echo word${turn}  again`),
  resultAt: (turn) => `word${turn} again`,
});

/** The agents take turns, round after round, so that a slow spell of the machine hits them alike. */
async function interleaved(agents: Agent[], folder, workOf) {
  const runs = agents.map(() => [] as Awaited<ReturnType<typeof timeTurns>>[]);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, agent] of agents.entries())
      runs[index].push(await timeTurns(agent, folder, workOf(agent)));
  }
  return runs.map((rounds) => ({
    firstRequestChars: rounds[0].firstRequestChars,
    msOver: (from: number, to: number) => median(rounds.flatMap(({ times }) => times.slice(from - 1, to))),
  }));
}

test('reading a file', async ({ relevo }) => {
  const folder = relevo.folder(filesFor(500));
  const [ours, pi] = await interleaved([relevoAgent(relevo, []), PI], folder, (agent) =>
    reading(agent, folder, 500),
  );
  for (const [from, to, atMost] of [
    [1, 50, 1],
    [451, 500, 0.5],
  ]) {
    const figures = { value: ours.msOver(from, to), peer: 'pi', peerValue: pi.msOver(from, to), unit: 'ms' };
    compare(`Read turn, ${from} to ${to}`, figures, { atMost });
  }
});

test('running echo', async ({ relevo }) => {
  const agents = [relevoAgent(relevo, ['--unconfined']), relevoAgent(relevo, []), CLAUDE_CODE];
  const [ours, sandboxed, claude] = await interleaved(agents, relevo.folder(filesFor(10)), echoing);
  const peer = CLAUDE_CODE.name;
  compare(
    'echo turn, unsandboxed',
    { value: ours.msOver(1, 50), peer, peerValue: claude.msOver(1, 50), unit: 'ms' },
    { atMost: 1 },
  );
  report('echo turn, sandboxed', sandboxed.msOver(1, 50), 'ms');
  report('First request', ours.firstRequestChars, 'characters', { atMost: 20_000 });
  report(`First request of ${peer}`, claude.firstRequestChars, 'characters');
});

test('the prompt cache', async ({ relevo }) => {
  const folder = relevo.folder(filesFor(200));
  const agent = relevoAgent(relevo, []);
  const { callAt, turns } = reading(agent, folder, 200);
  const standIn = await startStandIn(() => {
    const turn = standIn.requests.length - 1;
    return turn < turns ? { calls: [callAt(turn)] } : { text: 'Done.' };
  });
  const { code } = await agent.start(folder, standIn.url).exited;
  standIn.close();
  expect([code, standIn.rejected]).toEqual([0, []]);
  const sum = (count) => standIn.requests.reduce((total, request) => total + count(request), 0);
  const share = sum(({ usage }) => usage.cache_read_input_tokens) / sum(({ tokens }) => tokens);
  report('Prompt tokens read from the cache over 200 turns', share * 100, '%', { atLeast: 95 });
});

test('memory', async ({ relevo }) => {
  const folder = relevo.folder(filesFor(5000));
  const agent = relevoAgent(relevo, []);
  const samples = new Map([
    [500, []],
    [5000, []],
  ] as [number, number[]][]);
  await timeTurns(agent, folder, {
    ...reading(agent, folder, 5000),
    // Memory rises and falls with garbage collection, so each figure is the median of the last hundred turns.
    afterTurn: (turn, pid) =>
      turn % 10 === 0 && samples.get(Math.ceil(turn / 100) * 100)?.push(memoryMiB(pid)),
  });
  const [early, late] = [...samples.values()].map(median);
  compare(
    'Memory after 5,000 turns',
    { value: late, peer: 'after 500', peerValue: early, unit: 'MiB' },
    { atMost: 1.2 },
  );
});
