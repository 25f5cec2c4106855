// A long run of one feature a session, killed at seeded moments. FEATURES and SEED change it.
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { click, featureFiles, passesIn, shows } from '../e2e/support/features';
import { startStandIn } from '../e2e/support/stand-in/server';
import { expect, test } from '../e2e/support/test';
import { compare, median, report } from './support/figures';
import { processesIn } from './support/leftovers';
import { memoryMiB } from './support/memory';

const FEATURES = Number(process.env.FEATURES ?? 200);
const SEED = Number(process.env.SEED ?? 1);
/** Every session replays all earlier checks, which makes 20,100 replays. So most are commands, which are quicker. */
const isInBrowser = (feature: number) => feature % 10 === 1;
/** A kill would hide a leak, so the middle of the run is one process. */
const isCalm = (feature: number) => feature > 0.3 * FEATURES && feature <= 0.95 * FEATURES;
const randomFor = (feature: number) => createHash('sha256').update(`${SEED} ${feature}`).digest();

const SERVER = `const fs = require('fs');
require('http').createServer((request, response) => response.setHeader('content-type', 'text/html').end(
  '<!doctype html><link rel=icon href="data:,"><p id=out></p>' + fs.readdirSync('parts').map((name) => fs.readFileSync('parts/' + name)).join(''),
)).listen(process.env.PORT, '127.0.0.1', () => console.log('http://127.0.0.1:' + process.env.PORT));
`;

function callsFor(feature: number) {
  const file = `parts/${feature}.html`;
  const part = `<button onclick="out.textContent = ${feature}">Part ${feature}.</button>`;
  const check = isInBrowser(feature)
    ? { steps: [click(`Part ${feature}.`), shows('#out', String(feature))] }
    : { command: `cat parts/* | grep -qF 'Part ${feature}.'` };
  return [
    { name: 'run_command', input: { command: `echo '${part}' > ${file}` } },
    { name: 'verify_feature', input: { feature, ...check } },
  ];
}

test(`${FEATURES} features over as many sessions, with kills`, async ({ relevo }) => {
  const numbers = Array.from({ length: FEATURES }, (_, index) => index + 1);
  const list = numbers.map((number) => ({
    description: `Part ${number} works`,
    browser: isInBrowser(number),
  }));
  const folder = relevo.folder({
    'init.sh': 'exec node server.cjs\n',
    'server.cjs': SERVER,
    'parts/0.html': '<h1>Parts</h1>',
    ...featureFiles(list),
  });

  let build: ReturnType<typeof relevo.command>;
  let reached = 0;
  const memory: number[] = [];
  function onNewSession(feature: number) {
    reached = feature;
    const random = randomFor(feature);
    const victim = build;
    if (isCalm(feature)) memory.push(memoryMiB(build.child.pid!));
    else if (random[0]! < 85) void sleep(random.readUInt16BE(1) % 2000).then(() => victim.signal('SIGKILL'));
    if (feature % 20 === 0) console.log(`Session ${feature}`);
  }
  const standIn = await startStandIn(
    (request) => {
      if (request.purpose === 'review')
        return { calls: [{ name: 'verdict', input: { approved: true, reason: 'It covers the feature.' } }] };
      const feature = Number(/\*\*Feature (\d+)/.exec(JSON.stringify(request.body.messages[0]))![1]);
      if (feature > reached) onNewSession(feature);
      return passesIn(folder)[feature - 1]
        ? { text: `Built part ${feature}.` }
        : { calls: callsFor(feature) };
    },
    { keepsRequests: false },
  );

  const startedAt = performance.now();
  let [kills, code] = [-1, null as number | null];
  for (; code === null; kills++) {
    const args = ['build', folder.root, '--mode', 'auto', '--max-cost', '1000'];
    build = relevo.command(args, { ANTHROPIC_BASE_URL: standIn.url });
    ({ code } = await build.exited);
  }
  standIn.close();

  expect([code, standIn.rejected], build!.output.stderr).toEqual([0, []]);
  expect(passesIn(folder)).toEqual(numbers.map(() => true));
  expect(folder.git('status', '--porcelain')).toBe('');
  expect(await processesIn(folder.root)).toEqual([]);
  const provenIn = (text: string) =>
    Array.from(text.matchAll(/Proven: Part (\d+)/g), ([, number]) => Number(number));
  expect(provenIn(folder.read('claude-progress.txt'))).toEqual(numbers);
  expect(provenIn(folder.git('log', '--reverse'))).toEqual(numbers);

  report(
    `Soak of ${FEATURES} sessions with ${kills} kills and nothing lost`,
    (performance.now() - startedAt) / 60_000,
    'min',
  );
  const fifth = Math.ceil(memory.length / 5);
  compare(
    `Memory at the end of ${memory.length} sessions in one process`,
    {
      value: median(memory.slice(-fifth)),
      peer: 'at the start',
      peerValue: median(memory.slice(0, fifth)),
      unit: 'MiB',
    },
    { atMost: 1.2 },
  );
});
