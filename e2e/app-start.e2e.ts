// Starting the app, in Relevo and in an exported suite: real Vite, self-signed certificates and `*.localhost`.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { systemProcesses } from '../electron/shell/portable/process-table';
import { packageFolder } from '../scripts/checkout.mjs';
import { runExportedSuite } from './support/exported-suite';
import { ADDS, appFiles, COUNTER, featureFiles, shows } from './support/features';
import type { Folder } from './support/folder';
import { expect, test } from './support/test';

function signCertificate({ root }: Folder) {
  const key = ['-newkey', 'rsa:2048', '-nodes', '-keyout', 'key.pem'];
  execFileSync('openssl', ['req', '-x509', ...key, '-subj', '/CN=dev', '-out', 'cert.pem'], {
    cwd: root,
    stdio: 'ignore',
  });
}

async function exportSuite(relevo, folder: Folder) {
  const out = path.join(folder.root, '../the suite');
  const { code, stderr } = await relevo.command(['export', folder.root, '--out', out]).exited;
  expect(code, stderr).toBe(0);
  return out;
}

async function expectToPassInBoth(relevo, folder: Folder) {
  const { code, stdout, stderr } = await relevo.command(['verify', folder.root]).exited;
  expect(code, stdout + stderr).toBe(0);
  expect(await runExportedSuite(await exportSuite(relevo, folder), relevo.env)).toEqual({ Works: 'passed' });
}

/** Every process of a test has its home folder. */
async function processesOf(relevo) {
  const all = await systemProcesses();
  return all
    .filter((each) => each.environment().includes(`HOME=${relevo.env.HOME}`))
    .map((each) => each.commandLine());
}

test('a plain Vite app on self-signed https starts with `npm run dev`, and its socket connects', async ({
  relevo,
}) => {
  const vite = path.join(packageFolder('vite'), 'bin/vite.js');
  const check = [shows('#said', 'Hello over https:'), ...ADDS];
  const folder = relevo.folder({
    'package.json': JSON.stringify({ type: 'module', scripts: { dev: `node "${vite}"` } }),
    'vite.config.js': `import { readFileSync as read } from 'node:fs';
      const greets = { name: 'greets', configureServer: ({ ws }) => void ws.on('hello', (_, client) => client.send('hello', 'Hello')) };
      export default { plugins: [greets], server: { https: { key: read('key.pem'), cert: read('cert.pem') } } };`,
    'index.html': `<!doctype html>${COUNTER}<p id=said></p><script type=module src=/main.js></script>`,
    'main.js': `import.meta.hot.on('hello', (text) => (said.textContent = text + ' over ' + location.protocol));
      import.meta.hot.send('hello');`,
    ...featureFiles([{ description: 'Works', check }], { start: 'npm run dev' }),
  });
  signCertificate(folder);
  await expectToPassInBoth(relevo, folder);
});

test('an app on *.localhost is opened by its name, over http and https', async ({ relevo }) => {
  const check = [shows('body', 'https://shop.localhost sees http://api.shop.localhost')];
  const folder = relevo.folder({
    'init.sh': 'node server.cjs $PORT $PORT_2',
    'server.cjs': `const fs = require('fs'), [port, apiPort] = process.argv.slice(2), api = 'http://api.shop.localhost:' + apiPort;
      const page = '<link rel=icon href="data:,"><body><script>fetch("' + api + '").then((r) => r.text()).then((host) => ' +
        'document.body.append(location.protocol + "//" + location.hostname + " sees http://" + host))</script>';
      require('http').createServer(({ headers }, response) => response.setHeader('access-control-allow-origin', '*').end(headers.host))
        .listen(apiPort, '127.0.0.1');
      require('https').createServer({ key: fs.readFileSync('key.pem'), cert: fs.readFileSync('cert.pem') },
        (_, response) => response.setHeader('content-type', 'text/html').end(page),
      ).listen(port, '127.0.0.1', () => console.log('Open https://shop.localhost:' + port));`,
    ...featureFiles([{ description: 'Works', check }], { ready: ['http://api.shop.localhost:$PORT_2/'] }),
  });
  signCertificate(folder);
  await expectToPassInBoth(relevo, folder);
});

const CONTROLS_SPEC = `import { expect } from '@playwright/test';
import { test } from '../support/server';
const ask = async (path) => (await fetch(process.env.RELEVO_APP_URL + path)).json();
test.describe.configure({ mode: 'default' });
test('Controls', async ({ server }) => {
  const { pid } = await ask('note');
  await server.setClockOffset(48 * 3600_000);
  expect(await ask('')).toMatchObject({ expired: true });
  await expect.poll(() => server.mail()).toMatchObject([{ to: ['ana@example.com'], subject: 'Expired', text: 'Adiós' }]);
  await server.restart(new AbortController().signal);
  const after = await ask('');
  expect([after.pid === pid, after.notes, Math.round((after.now - Date.now()) / 864e5), server.mail().length]).toEqual([false, 'x', 2, 1]);
});
test('Fails', () => expect('a new worker').toBe('follows'));
test('Nothing is left', async ({ server, baseURL }) => {
  const { notes, now } = await ask('');
  expect([notes, Math.round(Math.abs(now - Date.now()) / 864e5), server.mail()]).toEqual(['', 0, []]);
  expect(new URL(baseURL).port).toBe(process.env.PORT);
});`;

test('an exported suite has the clock, mail and restart, and leaves no process', async ({ relevo }) => {
  const folder = relevo.folder({
    'init.sh': `node -e "require('child_process').spawn('node', ['server.cjs'], { detached: true, stdio: 'ignore' }).unref()"`,
    'server.cjs': `const fs = require('fs'), notes = process.env.RELEVO_DATA_DIR + '/notes';
      const mailer = require(${JSON.stringify(packageFolder('nodemailer'))}).createTransport(process.env.RELEVO_SMTP_URL);
      let expired = false;
      setTimeout(() => (expired = true, mailer.sendMail({ to: 'ana@example.com', subject: 'Expired', html: '<p>Adiós' })), 864e5);
      require('http').createServer(({ url }, response) => {
        fs.appendFileSync(notes, url === '/note' ? 'x' : '');
        response.end(JSON.stringify({ pid: process.pid, now: Date.now(), expired, notes: fs.readFileSync(notes, 'utf8') }));
      }).listen(process.env.PORT, '127.0.0.1');`,
    ...featureFiles([{ description: 'Works', check: 'test -n "$RELEVO_SMTP_URL"', browser: false }]),
  });
  const out = await exportSuite(relevo, folder);
  fs.writeFileSync(path.join(out, 'tests/controls.spec.ts'), CONTROLS_SPEC);
  expect(await runExportedSuite(out, relevo.env)).toEqual({
    Controls: 'passed',
    Fails: expect.stringContaining('a new worker'),
    'Nothing is left': 'passed',
    Works: 'passed',
  });
  expect(await processesOf(relevo)).toEqual([]);
});

test('an exported suite names the limit of a start, and its app ends when Playwright is killed', async ({
  relevo,
}) => {
  const settings = { start: 'echo Compiling; sleep 600', start_timeout_seconds: 0.5 };
  const folder = relevo.folder({
    ...appFiles(COUNTER),
    ...featureFiles([{ description: 'Works', check: ADDS }], settings),
  });
  const out = await exportSuite(relevo, folder);
  await expect(runExportedSuite(out, relevo.env)).rejects.toThrow(/limit of 0\.5 s.*start_timeout_seconds/);
  expect(await processesOf(relevo)).toEqual([]);

  const start = process.platform === 'linux' ? 'setsid sleep 601 & sleep 602' : 'sleep 601; true';
  fs.writeFileSync(path.join(out, 'app.json'), JSON.stringify({ root: folder.root, start }));
  const cli = path.join(packageFolder('@playwright/test'), 'cli.js');
  const env = { ...relevo.env, TMPDIR: relevo.env.HOME };
  const playwright = spawn(process.execPath, [cli, 'test'], { cwd: out, env, stdio: 'ignore' });
  try {
    await expect
      .poll(() => processesOf(relevo))
      .toEqual(expect.arrayContaining(['sleep 601', expect.stringContaining('kill')]));
  } finally {
    playwright.kill('SIGKILL');
  }
  await once(playwright, 'exit');
  await expect.poll(() => processesOf(relevo)).toEqual([]);
});
