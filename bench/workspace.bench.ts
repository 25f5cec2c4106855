// What a large project adds to the start of a session, and to each change. FILES_PER_FOLDER changes its shape.
import { expect, test } from '../e2e/support/test';
import { relevoAgent, timeTurns } from './support/agents';
import { median, report } from './support/figures';

const ROUNDS = 5;
const FILES_PER_FOLDER = Number(process.env.FILES_PER_FOLDER ?? 10);

function filesFor(count: number) {
  const files = Array.from({ length: count }, (_, index) => {
    const folder = Math.floor(index / FILES_PER_FOLDER);
    return [`src/${folder % 50}/${folder}/f${index}.js`, `${index}\n`];
  });
  return Object.fromEntries(files);
}

test('the summary of 100,000 files', async ({ relevo, model }) => {
  const folders = [relevo.folder(filesFor(10)), relevo.folder(filesFor(100_000))];
  const times: number[][] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, folder] of folders.entries()) {
      const startedAt = performance.now();
      const run = relevo.run(folder, { args: ['--mode', 'read-only'] });
      await model.say('Done.');
      times[index]!.push(performance.now() - startedAt);
      expect((await run.exited).code).toBe(0);
    }
  }
  const [small, large] = times.map(median);
  report('What 100,000 files add before the first request', large! - small!, 'ms', { atMost: 1000 });
});

test('a checkpoint of 10,000 files', async ({ relevo }) => {
  // With a model that answers at once, each write waits for the checkpoint of the one before.
  const { times } = await timeTurns(relevoAgent(relevo, []), relevo.folder(filesFor(10_000)), {
    turns: 50,
    callAt: (turn) => ({ name: 'write_file', input: { path: `new-${turn}.js`, content: `${turn}\n` } }),
    resultAt: (turn) => `new-${turn}.js`,
  });
  report('A write and its checkpoint among 10,000 files', median(times), 'ms', { atMost: 150 });
});
