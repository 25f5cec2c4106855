// Playwright's web server. It starts the app on free ports with an empty data folder, says where its front
// page is, and stays for as long as the tests run, since a start script may leave its server in the background.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { root, secrets, settings } from './project.mjs';

/** How long the output must rest before a guess is taken, before a latecomer is given up, and before all is. */
const PATIENCE_MS = { guess: 3000, latecomer: 20_000, silence: 90_000 };
const LOOPBACK_ADDRESS =
  /https?:\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):\d+(?:\/[^\s"'<>`]*[\w/])?/g;
const FRONT_PAGE_LABEL = /(front|client|web|\bapp\b|\bui\b|local:|open).*https?:/i;

async function freePorts() {
  const servers = [0, 1].map(() => net.createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const numbers = servers.map((server) => String(/** @type {net.AddressInfo} */ (server.address()).port));
  for (const server of servers) await once(server.close(), 'close');
  return numbers;
}

const [PORT = '', PORT_2 = ''] = await freePorts();
const RELEVO_DATA_DIR = fs.mkdtempSync(path.join(os.tmpdir(), 'app-data-'));
const env = { ...process.env, ...secrets, PORT, PORT_2, RELEVO_DATA_DIR, RELEVO_CHECK: '1' };
process.on('exit', () => fs.rmSync(RELEVO_DATA_DIR, { recursive: true, force: true, maxRetries: 3 }));
process.on('SIGTERM', () => process.exit());

/** @param {string} command */
function start(command) {
  const child = spawn('bash', ['-c', command], { cwd: root, env, stdio: ['pipe', 'pipe', 'pipe'] });
  const started = { child, output: '', lastHeardMs: Date.now() };
  child.on('error', (error) => fail(`bash did not start in ${root}: ${error.message}`, started));
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (/** @type {string} */ text) => {
      process.stdout.write(text);
      started.output = (started.output + stripVTControlCharacters(text)).slice(-100_000);
      // A server may log the very requests that look for it.
      if (!/\b(GET|HEAD)\b/.test(text)) started.lastHeardMs = Date.now();
    });
  }
  return started;
}

/** @typedef {ReturnType<typeof start>} Started */

/** @type {(cause: string, started: Started) => never} */
const fail = (cause, { output }) => {
  console.error(`The app did not start: ${cause}\n${output.slice(-4000)}`);
  process.exit(1);
};

/** @param {string} url */
async function answerAt(url) {
  const address = url.replaceAll(/\$\{?PORT(_2)?\b\}?/g, (_all, second) => (second ? PORT_2 : PORT));
  const headers = { accept: 'text/html', connection: 'close' };
  const signal = AbortSignal.timeout(PATIENCE_MS.latecomer);
  const response = await fetch(address, { headers, signal, redirect: 'manual' }).catch(() => undefined);
  if (!response) return undefined;
  await response.body?.cancel();
  const { status } = response;
  const isHtml = (response.headers.get('content-type') ?? 'html').includes('html');
  return { url: new URL(address).href, status, isPage: status < 300 ? isHtml : status < 400 };
}

/** Likeliest first: those on $PORT, then those that the output labels as the front end. @param {string} output */
function candidatesIn(output) {
  const lines = output.split('\n');
  const printed = [...lines.filter((line) => FRONT_PAGE_LABEL.test(line)), ...lines]
    .flatMap((line) => line.match(LOOPBACK_ADDRESS) ?? [])
    .map((url) => url.replace(/0\.0\.0\.0|\[::\]/, 'localhost'));
  const assigned = printed.filter((url) => new URL(url).port === PORT).sort((a, b) => a.length - b.length);
  return [...new Set([...assigned, `http://localhost:${PORT}`, ...printed])];
}

/** Undefined while the app is not ready, and empty for a project that has no address. @param {Started} app */
async function frontPageOf({ child, output, lastHeardMs }) {
  const restedMs = Date.now() - lastHeardMs;
  const isLate = restedMs > PATIENCE_MS.latecomer;
  for (const url of settings.ready ?? []) if (((await answerAt(url))?.status ?? 500) >= 500) return undefined;
  if (hasSecondServer && !isLate && !(await answerAt('http://localhost:$PORT_2'))) return undefined;
  if (settings.url) return (await answerAt(settings.url))?.url;

  const answers = (await Promise.all(candidatesIn(output).map(answerAt))).filter((answer) => !!answer);
  if (settings.pages === false) return answers[0]?.url ?? (child.exitCode === 0 || isLate ? '' : undefined);
  const page = answers.find(({ isPage }) => isPage);
  if (!page) return isLate ? answers[0]?.url : undefined;
  const isCertain = new URL(page.url).port === PORT || child.exitCode === 0 || restedMs > PATIENCE_MS.guess;
  return isCertain ? page.url : undefined;
}

/** @param {string} command */
async function startApp(command) {
  const app = start(command);
  for (; ; await sleep(100)) {
    if (app.child.exitCode) fail(`\`${command}\` exited with code ${app.child.exitCode}.`, app);
    const url = await frontPageOf(app);
    if (url !== undefined) {
      // A test that brings the app down must not fail the next one.
      app.child.on('exit', (code) => code !== 0 && void startApp(command));
      return url;
    }
    if (Date.now() - app.lastHeardMs > PATIENCE_MS.silence) fail('no server answers.', app);
  }
}

/** @param {string} command */
async function startServices(command) {
  const services = start(command);
  while (services.child.exitCode === null && Date.now() - services.lastHeardMs < PATIENCE_MS.latecomer) {
    await sleep(100);
  }
  if (services.child.exitCode) fail(`\`${command}\` exited with code ${services.child.exitCode}.`, services);
}

const script = path.join(root, 'init.sh');
const usesScript = settings.start === 'bash init.sh' && fs.existsSync(script);
const hasSecondServer = /^[^#\n]*PORT_2/m.test(
  usesScript ? fs.readFileSync(script, 'utf8') : (settings.start ?? ''),
);

if (settings.services) await startServices(settings.services);
const url = settings.start ? await startApp(settings.start) : '';
console.log(`\nReady: url=${url} ports=${PORT},${PORT_2} data=${RELEVO_DATA_DIR}`);
setInterval(() => undefined, 60_000);
