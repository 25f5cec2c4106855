// Each way to install gives a Relevo, outside the checkout, that opens its window and runs the sample.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { FuseV1Options as Fuse, getCurrentFuseWire } from '@electron/fuses';
import { chromium } from '@playwright/test';
import { ROOT } from '../../scripts/checkout.mjs';
import { displayVariables } from '../support/launch';
import { expect, test } from '../support/test';

const FUSE_OFF = '0'.charCodeAt(0);

const run = async (cwd: string, program: string, ...args: string[]) =>
  (await promisify(execFile)(program, args, { cwd, maxBuffer: 2 ** 26 })).stdout;

async function installGlobally(prefix: string, source: string) {
  await run(prefix, 'npm', 'install', '--global', `--prefix=${prefix}`, source);
  const program = path.join(prefix, 'bin/relevo');
  // The first launch completes the install, for which it needs this user's npm settings.
  expect(await run(prefix, program, '--version')).toMatch(/^[\d.]+\n$/);
  return program;
}

async function expectToWork(relevo, program: string) {
  const noKey = { ANTHROPIC_API_KEY: undefined };
  const doctor = await relevo.command(['doctor'], noKey, [program]).exited;
  for (const part of ['Data', 'Git', 'Commands', 'Search', 'Sandbox'])
    expect(doctor.stdout, doctor.stderr).toMatch(new RegExp(`^ok +${part}`, 'm'));

  const demo = await relevo.command(['demo', '--json'], noKey, [program]).exited;
  expect([demo.code, demo.result.features.passing], demo.stderr).toEqual([0, demo.result.features.total]);
  fs.rmSync(demo.events[0].folder, { recursive: true });

  // The packaged app refuses the inspector that Playwright's Electron launcher needs.
  const RELEVO_ELECTRON_FLAGS = '--remote-debugging-port=0 --password-store=basic --use-mock-keychain';
  const { output } = relevo.command([], { ...displayVariables(), RELEVO_ELECTRON_FLAGS }, [program]);
  await expect.poll(() => output.stderr).toContain('ws://');
  const browser = await chromium.connectOverCDP(/ws:\/\/\S+/.exec(output.stderr)![0]);
  const context = browser.contexts()[0]!.on('dialog', () => {});
  const page = context.pages()[0] ?? (await context.waitForEvent('page'));
  await page.getByRole('button', { name: /sample/i }).click();
  await expect(page.getByRole('button', { name: /1\/\d+ proven/ })).toBeVisible();
}

test('the tarball from npm pack', async ({ relevo }) => {
  const { root } = relevo.folder({}, { git: false, name: 'prefix' });
  const tarball = (await run(ROOT, 'npm', 'pack', '--silent', `--pack-destination=${root}`)).trim();
  await expectToWork(relevo, await installGlobally(root, path.join(root, tarball)));
});

test('the last commit, from a git address', async ({ relevo }) => {
  const { root } = relevo.folder({}, { git: false, name: 'prefix' });
  await expectToWork(relevo, await installGlobally(root, `git+${pathToFileURL(ROOT).href}`));
});

test('the packaged app', async ({ relevo }) => {
  const { root } = relevo.folder({}, { git: false, name: 'my apps' });
  await run(ROOT, process.execPath, 'scripts/package.mjs', '--dir', `--config.directories.output=${root}`);
  const app = path.join(
    root,
    fs.readdirSync(root).find((name) => /^(linux|mac)/.test(name))!,
  );
  const [program, runtime] =
    process.platform === 'darwin'
      ? ['Relevo.app/Contents/Resources/bin/relevo', 'Relevo.app']
      : ['relevo', 'relevo-app'];
  expect(await getCurrentFuseWire(path.join(app, runtime))).toMatchObject({
    [Fuse.RunAsNode]: FUSE_OFF,
    [Fuse.EnableNodeOptionsEnvironmentVariable]: FUSE_OFF,
    [Fuse.EnableNodeCliInspectArguments]: FUSE_OFF,
  });
  await expectToWork(relevo, path.join(app, program));
});
