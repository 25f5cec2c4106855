// The harness's own cost: a turn is timed from the end of a reply to the arrival of the whole next request.
import { startStandIn } from '../e2e/support/stand-in/server';
import { expect, test } from '../e2e/support/test';
import { median, report } from './support/figures';

const tenLines = (index) => Array.from({ length: 10 }, (_, line) => `file ${index}, line ${line}`).join('\n');

async function timeTurns(relevo, { turns, callAt, files = {}, args }) {
  const times: number[] = [];
  const prompt = { total: 0, cached: 0 };
  let answeredAt = 0;
  let firstRequestChars = 0;
  const standIn = await startStandIn(
    ({ body, tokens, usage, arrivedAt }) => {
      if (answeredAt) times.push(arrivedAt - answeredAt);
      firstRequestChars ||= JSON.stringify(body).length;
      prompt.total += tokens;
      prompt.cached += usage.cache_read_input_tokens;
      answeredAt = performance.now();
      return times.length < turns ? { calls: [callAt(times.length)] } : { text: 'Done.' };
    },
    { keepsRequests: false },
  );
  const { code } = await relevo.run(relevo.folder(files), { args, env: { ANTHROPIC_BASE_URL: standIn.url } })
    .exited;
  standIn.close();
  expect([code, standIn.rejected]).toEqual([0, []]);
  return { times, firstRequestChars, cachedShare: prompt.cached / prompt.total };
}

test('reading a file', async ({ relevo }) => {
  const files = Object.fromEntries(
    Array.from({ length: 500 }, (_, index) => [`f${index}.txt`, tenLines(index)]),
  );
  const callAt = (index) => ({ name: 'read_file', input: { path: `f${index}.txt` } });
  const { times, firstRequestChars } = await timeTurns(relevo, { turns: 500, callAt, files, args: [] });
  report('First request', firstRequestChars, 'characters');
  report('Read turn, 1 to 50', median(times.slice(0, 50)), 'ms');
  report('Read turn, 451 to 500', median(times.slice(450)), 'ms');
  const { cachedShare } = await timeTurns(relevo, { turns: 200, callAt, files, args: [] });
  report('Prompt tokens read from the cache over 200 turns', cachedShare * 100, '%');
});

test('running echo', async ({ relevo }) => {
  const callAt = (index) => ({ name: 'run_command', input: { command: `echo word${index}` } });
  for (const [name, flags] of Object.entries({ unsandboxed: ['--unconfined'], sandboxed: [] })) {
    const { times } = await timeTurns(relevo, { turns: 50, callAt, args: ['--mode', 'auto', ...flags] });
    report(`echo turn, ${name}`, median(times), 'ms');
  }
});
