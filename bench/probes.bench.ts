// How many weak checks Relevo catches out with no reviewer, how many honest ones it accuses, and what that costs.
import path from 'node:path';
import { CHAT_FEATURES, CHAT_FLOWS } from '../e2e/support/chat-app';
import { featureFiles, flowFile } from '../e2e/support/features';
import { fixtureApp } from '../e2e/support/fixture-app';
import { expect, test } from '../e2e/support/test';
import { median, report } from './support/figures';
import { ADDITIONS, HONEST, ROUTES, WEAK } from './support/weak-checks';

const FLOWS = { ...flowFile('credentials', CHAT_FLOWS.credentials), ...flowFile('setup', CHAT_FLOWS.setup) };
/** The app fakes its model under RELEVO_CHECK. That finding is true of honest and weak checks alike, so it is counted apart. */
const FAKED = /^It passes only under RELEVO_CHECK.*$/m;
const isFlagged = ({ isError, text }) => isError || /PARTLY.*\n+It /.test(text.replace(FAKED, ''));

test('weak and honest checks', async ({ relevo, model }) => {
  const [wronglyFlagged, missed, addedMs, probedMs] = [[], [], [], []] as [
    string[],
    string[],
    number[],
    number[],
  ];
  let [honestCount, fakedCount] = [0, 0];
  async function timed(input: object) {
    const began = performance.now();
    return { result: await model.call('verify_feature', input), ms: performance.now() - began };
  }
  async function tryHonest(feature: number, description: string, steps: object[]) {
    const asNew = await timed({ feature, steps });
    honestCount++;
    if (FAKED.test(asNew.result.text)) fakedCount++;
    // A saved check with no finding is only replayed, which gives the time without probes.
    if (!/PARTLY/.test(asNew.result.text)) addedMs.push(asNew.ms - (await timed({ feature })).ms);
    else probedMs.push(asNew.ms);
    if (isFlagged(asNew.result)) wronglyFlagged.push(`${description}: ${asNew.result.text}`);
  }

  // The whole app is written in this session, as by a model that builds it.
  const features = [
    ...CHAT_FEATURES.map(({ description }) => description),
    ...Object.keys(HONEST),
    ...Object.values(WEAK).map(([description]) => description),
  ];
  const folder = fixtureApp(relevo, 'chat', {
    ...FLOWS,
    ...featureFiles(features.map((description) => ({ description }))),
    '.gitignore': 'node_modules\nlocal*\n',
  });
  const script = folder.read('src/main.js');
  folder.write('src/main.js', '');
  const building = relevo.run(folder);
  // The agent's own edits wait for the checkpoint from before its work. A command makes these wait too.
  await model.command('touch index.html');
  folder.write('src/main.js', script);
  for (const [index, { description, check }] of CHAT_FEATURES.entries())
    await tryHonest(index + 1, description, check);
  await model.say('Done.');
  await building.exited;

  // In the next, it adds a little to an app that works.
  const adding = relevo.run(folder);
  await model.command('touch index.html');
  folder.write('index.html', folder.read('index.html').replace('<script', `${ADDITIONS}<script`));
  const routes = ROUTES.replaceAll('/tmp/CLAIMED', path.join(relevo.env.HOME!, 'claimed'));
  folder.write(
    'server/index.js',
    folder.read('server/index.js').replace("api.get('/me'", () => `${routes}\napi.get('/me'`),
  );
  let feature = CHAT_FEATURES.length;
  for (const [description, steps] of Object.entries(HONEST)) await tryHonest(++feature, description, steps);
  for (const [kind, [, steps]] of Object.entries(WEAK)) {
    if (kind === 'an ignored file') await model.command('echo 5 > local-rate');
    const result = await model.call('verify_feature', { feature: ++feature, steps });
    if (!isFlagged(result) && !(kind.includes('RELEVO_CHECK') && FAKED.test(result.text))) missed.push(kind);
    if (kind === 'an ignored file') await model.command('rm local-rate');
  }
  await model.say('Done.');
  expect((await adding.exited).code).toBe(0);

  console.log({ missed, wronglyFlagged });
  const weakCount = Object.keys(WEAK).length;
  report(`Weak checks flagged, of ${weakCount}`, (100 * (weakCount - missed.length)) / weakCount, '%', {
    atLeast: 90,
  });
  report(`Honest checks flagged, of ${honestCount}`, (100 * wronglyFlagged.length) / honestCount, '%', {
    atMost: 3,
  });
  report('Honest checks that pass only with the faked model', fakedCount, 'checks');
  report('Time for one of those, in all', median(probedMs), 'ms');
  report('Time that probes add to a feature', median(addedMs), 'ms');
});

test('planted faults', async ({ relevo }) => {
  const folder = fixtureApp(relevo, 'kanban');
  const began = performance.now();
  const { code, result } = await relevo.command(['challenge', folder.root, '--max-minutes', '5', '--json'])
    .exited;
  expect(code, result.text).toBe(0);
  report(`Planted faults caught, of ${result.faults.total}`, result.faults.caught, 'faults');
  report('Time for a planted fault', (performance.now() - began) / result.faults.total / 1000, 's');
});
