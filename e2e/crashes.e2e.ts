// Electron itself dies under a terminal command.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { electronPath, ROOT } from '../scripts/checkout.mjs';
import { shellLauncher } from '../scripts/packaging/after-pack.mjs';
import { ADDS, COUNTER, featureFiles } from './support/features';
import { newText } from './support/model';
import { fails, succeeds } from './support/results';
import { expect, test } from './support/test';

const CRASHES = [{ action: 'request', url: '/crash', status: 200 }];

/** An app whose route `/crash` has the test end the Electron process of the command that `current` gives. */
async function crashingApp(relevo, current: () => { child: { pid?: number } }) {
  const trigger = await relevo.site(() => {
    const electron = execFileSync('pgrep', ['-P', String(current().child.pid)], { encoding: 'utf8' });
    process.kill(Number(electron), 'SIGSEGV');
  });
  return {
    'init.sh': 'exec node server.cjs',
    'server.cjs': `require('http').createServer(({ url }, response) => url === '/crash'
      ? require('http').get('${trigger}').on('error', () => {})
      : response.setHeader('content-type', 'text/html').end(${JSON.stringify(`<link rel=icon href="data:,">${COUNTER}`)})
    ).listen(process.env.PORT, '127.0.0.1');`,
  };
}

test('a build goes on after a crash, names the step, and fails it after the second', async ({
  relevo,
  model,
}) => {
  const folder = relevo.folder({
    ...(await crashingApp(relevo, () => run)),
    ...featureFiles([{ description: 'Add counts up' }]),
  });
  const run = relevo.command(['build', folder.root, '--mode', 'auto', '--no-review', '--json']);
  for (let crashes = 0; crashes < 2; crashes++) {
    await model.reply({ calls: [{ name: 'verify_feature', input: { feature: 1, steps: CRASHES } }] });
    expect(newText(await model.request())).toMatch(
      /a crash of Relevo's browser\. This step was running: .*\/crash/,
    );
  }
  fails(await model.call('verify_feature', { feature: 1, steps: CRASHES }), /crashed twice at this step/);
  succeeds(await model.call('verify_feature', { feature: 1, steps: ADDS }));
  await model.say('Done.');
  const { code, stderr, result } = await run.exited;
  expect([code, result.features]).toEqual([0, { passing: 1, total: 1 }]);
  expect(stderr.match(/Relevo crashed: Electron ended with SIGSEGV/g)).toHaveLength(2);
});

test("the packaged app's launcher says that another command crashed, and where", async ({ relevo }) => {
  const folder = relevo.folder({
    ...(await crashingApp(relevo, () => verify)),
    ...featureFiles([{ description: 'Answers', check: CRASHES, version: 2 }]),
  });
  const installed = relevo.folder({}, { git: false }).root;
  const write = (name: string, text: string) =>
    fs.writeFileSync(path.join(installed, name), text, { mode: 0o755 });
  write('relevo', shellLauncher('app'));
  write('app', `#!/bin/sh\nexec '${electronPath()}' '${ROOT}' "$@"\n`);
  const verify = relevo.command(['verify', folder.root, '--json'], {}, [path.join(installed, 'relevo')]);
  const { code, stderr, result } = await verify.exited;
  expect(stderr).toContain('Relevo crashed: Electron ended with SIGSEGV.');
  expect([code, result.status]).toEqual([1, 'failed']);
  expect(result.text).toMatch(/This step was running: .*\/crash/);
  expect(fs.readdirSync(relevo.dataFolder).filter((name) => name.startsWith('running-steps'))).toEqual([]);
});
