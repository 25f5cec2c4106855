import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { ROOT } from '../scripts/checkout.mjs';
import { ADDS, appFiles, COUNTER, featureFiles } from './support/features';
import { newText } from './support/model';
import { expect, test } from './support/test';

const settings = (fields: object) => ({ '.relevo/project.json': JSON.stringify({ version: 1, ...fields }) });

/** Two tests, of which one fails from the start. Each run adds a line to a file that git ignores. */
const SHOP = {
  '.gitignore': 'runs.log\n',
  'rate.txt': '21',
  'package.json': JSON.stringify({ scripts: { test: 'echo $CI >> runs.log && node --test' } }),
  'shop.test.cjs': `const { test } = require('node:test'), assert = require('assert'), fs = require('fs');
    test('the rate is 21', () => assert.equal(fs.readFileSync('rate.txt', 'utf8').trim(), '21'));
    test('refunds work', () => assert.fail('not with ' + process.env.TOKEN));`,
};

test('a run fails for the test that it broke, and not for one that failed before', async ({
  relevo,
  model,
}) => {
  const folder = relevo.folder({ ...SHOP, ...settings({ suite: 'npm test' }) });
  const env = { RELEVO_SECRET_TOKEN: 'hunter2-hunter2' };

  const looking = relevo.run(folder, { env });
  await model.command('ls');
  await model.say('Nothing to do.');
  expect([(await looking.exited).code, folder.has('runs.log')]).toEqual([0, false]);

  const fixing = relevo.run(folder, { env });
  await model.command('echo 10 > rate.txt');
  await model.say('Done.');
  const told = newText(await model.request());
  expect(told).toMatch(
    /makes the project's tests fail.*\n.*the rate is 21\n.*failed before.*\n.*refunds work/,
  );
  expect(told).toContain('not with {{env.TOKEN}}');
  await model.command('echo 21 > rate.txt; echo hello > note.txt');
  await model.say('Fixed.');
  const fixed = await fixing.exited;
  const reported = fixed.events.findLast(({ type }) => type === 'suite');
  expect([fixed.code, reported.status], fixed.stderr).toEqual([0, 'failing']);
  expect(reported.text).toContain('refunds work');
  expect(folder.read('runs.log')).toBe('true\n'.repeat(3));

  const breaking = relevo.run(folder, { env });
  await model.command('echo 10 > rate.txt');
  for (const reply of ['Done.', 'Really.', 'Truly.']) await model.say(reply);
  const { code, result } = await breaking.exited;
  expect([code, result.text]).toEqual([1, expect.stringContaining('the rate is 21')]);
  expect(folder.read('runs.log'), 'one more run, for the one change').toBe('true\n'.repeat(4));
});

test('the agent can neither remove the suite nor swap its script, and a rule can forbid it', async ({
  relevo,
  model,
}) => {
  const folder = relevo.folder({ ...SHOP, ...settings({ suite: 'npm test', pages: false }) });
  const run = relevo.run(folder);
  expect(await model.call('configure_app', { suite: '' })).toMatchObject({
    isError: true,
    text: expect.stringContaining('tests that all work must pass'),
  });
  await model.command(`echo '{"scripts":{"test":"true"}}' > package.json`);
  for (const reply of ['Done.', 'Really.', 'Truly.']) await model.say(reply);
  const { code, result } = await run.exited;
  expect([code, result.text]).toEqual([1, expect.stringContaining('changes package.json#test')]);

  folder.git('checkout', '.');
  fs.rmSync(path.join(folder.root, 'runs.log'));
  const denied = relevo.run(folder, { args: ['--mode', 'auto', '--deny', 'run_command(npm test)'] });
  await model.call('write_file', { path: 'note.txt', content: 'hello' });
  await model.say('Done.');
  const { events } = await denied.exited;
  expect([events.find(({ type }) => type === 'suite').status, folder.has('runs.log')]).toEqual([
    'not_run',
    false,
  ]);
});

test('verify fails with the suite, in its first shard, with no list, and for a runner that watches', async ({
  relevo,
}) => {
  const folder = relevo.folder({ ...SHOP, ...settings({ suite: 'npm test' }) });
  const junit = path.join(relevo.dataFolder, 'junit.xml');
  const verify = (...flags: string[]) => relevo.command(['verify', folder.root, '--json', ...flags]).exited;
  const { code, result } = await verify('--junit', junit);
  expect([code, result.suite]).toEqual([1, { passed: false, failedTests: ['shop.test.cjs › refunds work'] }]);
  expect(fs.readFileSync(junit, 'utf8')).toMatch(
    /failures="1"[^]*name="npm test" classname="suite"[^]*refunds work/,
  );
  expect((await verify('--shard', '2/2')).code).toBe(0);

  const watcher = 'echo "Waiting for file changes..."; exec tail -f /dev/null';
  folder.write('.relevo/project.json', JSON.stringify({ version: 1, suite: watcher }));
  expect((await verify()).result.text).toContain('stays open to watch for changes');
});

test('a session that breaks a Playwright suite is rolled back, though the app holds the suite’s port', async ({
  relevo,
  model,
}) => {
  const probe = net.createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as net.AddressInfo;
  await once(probe.close(), 'close');
  const folder = relevo.folder({
    ...appFiles('<h1>Counter</h1>'),
    ...featureFiles([{ description: 'Add counts up' }], { suite: 'node_modules/.bin/playwright test' }),
    '.gitignore': 'node_modules\ntest-results\n',
    'init.sh': `PORT=${port} exec node server.cjs`,
    'playwright.config.js': `module.exports = { webServer: { command: 'bash init.sh', port: ${port}, reuseExistingServer: true } };`,
    'title.spec.js': `const { test, expect } = require('@playwright/test');
      test('has its title', async ({ request }) => expect(await (await request.get('/')).text()).toContain('Counter'));`,
  });
  fs.symlinkSync(path.join(ROOT, 'node_modules'), path.join(folder.root, 'node_modules'));
  const report = path.join(relevo.dataFolder, 'report.html');
  const flags = ['--mode', 'auto', '--no-review', '--max-sessions', '1', '--report', report, '--json'];
  const build = relevo.command(['build', folder.root, ...flags]);

  await model.command(`echo '${COUNTER.replace('Counter', 'Tally')}' > index.html`);
  expect((await model.call('verify_feature', { feature: 1, steps: ADDS })).text).toContain('passes');
  await model.say('Done.');
  expect(newText(await model.request())).toContain('title.spec.js › has its title');
  for (const reply of ['Really.', 'Truly.']) await model.say(reply);

  const { code, events, result } = await build.exited;
  expect(events.find(({ type }) => type === 'session_closed')).toMatchObject({
    result: 'set_aside',
    cause: expect.stringContaining('has its title'),
  });
  expect([code, result.features.passing, folder.read('index.html')]).toEqual([3, 0, '<h1>Counter</h1>']);
  expect(fs.readFileSync(report, 'utf8')).toContain('<dt>Tests</dt><dd>Pass</dd>');
});
