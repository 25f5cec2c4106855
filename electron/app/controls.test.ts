import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { openApp } from './test-app';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const { signal } = new AbortController();

const SERVER = `import fs from 'node:fs';
import http from 'node:http';
import { createRequire } from 'node:module';
import { setInterval as every, setTimeout as sleep } from 'node:timers/promises';
const HOUR = 3_600_000, { now } = Date, fired = [], streams = [], run = Math.random();
const notes = process.env.RELEVO_DATA_DIR + '/notes';
if (fs.existsSync(notes) && fs.readFileSync(notes, 'utf8').includes('corrupt')) throw new Error('The notes are corrupt');
setTimeout(() => fired.push('30h'), 30 * HOUR);
setInterval(() => fired.push('every 5h'), 5 * HOUR);
const expiry = setTimeout(() => fired.push('2h'), 2 * HOUR);
clearTimeout(setTimeout(() => fired.push('cleared'), HOUR));
sleep(3 * HOUR).then(() => fired.push('slept 3h'));
(async () => { for await (const _ of every(20 * HOUR)) fired.push('every 20h'); })();
const routes = {
  '/': () => ({ run, now: now(), date: +new Date(), fired: fired.splice(0), title: process.title, hours: Math.floor(performance.now() / HOUR) }),
  '/note': (text) => (fs.appendFileSync(notes, text), fs.readFileSync(notes, 'utf8')),
  '/refresh': () => void expiry.refresh(),
  '/push': () => streams.forEach((stream) => stream.end('data: still open')),
  '/mail': (text) => createRequire(import.meta.url)(${JSON.stringify(createRequire(import.meta.url).resolve('nodemailer'))})
    .createTransport(process.env.RELEVO_SMTP_URL).sendMail({ from: 'app@example.com', to: 'ana@example.com', text }),
};
http.createServer(async (request, response) => {
  const [route, text = ''] = request.url.split('?');
  if (route === '/events') return streams.push(response.setTimeout(HOUR, () => response.destroy())), response.flushHeaders();
  response.setHeader('content-type', 'text/html').end(JSON.stringify((await routes[route](text)) ?? null));
}).listen(process.env.PORT, '127.0.0.1');`;

async function start(command = 'node server.mjs', files = {}) {
  const app = openApp({ 'server.mjs': SERVER, ...files });
  const settings = { start: command };
  await app.ensure(settings);
  const server = app.host.main;
  const get = (route: string) => fetch(new URL(route, server.url), { headers: { connection: 'close' } });
  const ask = async (route = '/') => (await get(route)).json();
  async function daysAhead() {
    const { now, date } = await ask();
    return [now, date].map((time) => Math.round((time - Date.now()) / DAY_MS) || 0);
  }
  return { ...app, settings, server, controls: server.controls, get, ask, daysAhead };
}

describe('the clock of a Node server', () => {
  it('fires each timer that falls due once, keeps streams open, and goes back too', async () => {
    const { controls, get, ask, daysAhead } = await start();
    const stream = await get('/events');
    async function firedAt(hours: number) {
      await controls.setClockOffset(hours * HOUR_MS);
      return (await ask()).fired;
    }
    expect(await firedAt(1)).toEqual([]);
    await ask('/refresh');
    expect(await firedAt(2.5)).toEqual([]);
    expect((await firedAt(24)).sort()).toEqual(['2h', 'every 20h', 'every 5h', 'slept 3h']);
    expect(await daysAhead()).toEqual([1, 1]);
    expect(await firedAt(31)).toEqual(['every 5h', '30h']);
    expect(await firedAt(-72)).toEqual([]);
    expect([await daysAhead(), (await ask()).hours]).toEqual([[-3, -3], 31]);
    await ask('/push');
    expect(await stream.text()).toBe('data: still open');
  });

  it('follows under npm and a blocked launcher, from a path with spaces, beside other NODE_OPTIONS', async () => {
    const temporary = fs.mkdtempSync(path.join(os.tmpdir(), 'with spaces '));
    vi.stubEnv('TMPDIR', temporary).stubEnv('NODE_OPTIONS', '--title=kept');
    onTestFinished(() => {
      vi.unstubAllEnvs();
      fs.rmSync(temporary, { recursive: true });
    });
    const { controls, ask, daysAhead } = await start('npm start', {
      'package.json': JSON.stringify({ scripts: { start: 'node launch.cjs' } }),
      'launch.cjs': `setTimeout(() => require('child_process').execSync('node --watch server.mjs'), 400)`,
    });
    await controls.setClockOffset(2 * DAY_MS);
    expect([await daysAhead(), (await ask()).title]).toEqual([[2, 2], 'kept']);
  });

  it('leaves a process as it was while it has not moved, and keeps none alive', async () => {
    const { ensure, project } = openApp({
      'same.cjs': `const assert = require('assert'), timers = require('timers/promises'), util = require('util');
        class Day extends Date {}
        assert(new Day() instanceof Day && new Day() instanceof Date && fs().mtime instanceof Date);
        assert(new Date().constructor === Date && util.types.isDate(new Date()) && /^function Date/.test(Date));
        assert.deepStrictEqual([new Date(0), +new Date(undefined), typeof Date()], [structuredClone(new Date(0)), NaN, 'string']);
        function fs() { return require('fs').statSync('.'); }
        (async () => {
          assert.equal(await util.promisify(setTimeout)(300, 'value'), 'value');
          await assert.rejects(timers.setTimeout(1e6, 0, { signal: AbortSignal.timeout(1) }), { name: 'AbortError' });
          await assert.rejects(timers.setInterval(1e6, 0, { signal: AbortSignal.timeout(1) }).next(), { name: 'AbortError' });
          await assert.rejects(timers.setTimeout(1, 0, { ref: 1 }), { code: 'ERR_INVALID_ARG_TYPE' });
          timers.setTimeout(1e6, 0, { ref: false });
          require('fs').writeFileSync('done', String(Symbol.for('relevo.clock') in process));
        })();`,
    });
    await ensure({ start: 'node same.cjs', pages: false });
    expect(project.read('done')).toBe('true');
  });
});

describe('a restart', () => {
  it('keeps the address, data, clock and mail, and the next check gets none of them', async () => {
    const { server, controls, ask, daysAhead } = await start();
    const { url, access } = server;
    const { run } = await ask();
    await Promise.all([ask('/note?a'), ask('/mail?first'), controls.setClockOffset(DAY_MS)]);
    await controls.restart(signal);
    await ask('/mail?second');
    expect((await ask()).run).not.toBe(run);
    expect([server.access, await ask('/note?b'), await daysAhead()]).toEqual([access, 'ab', [1, 1]]);
    expect(controls.mail().map(({ text }) => text)).toEqual(['first', 'second']);

    await controls.setClockOffset(0);
    await server.reset(signal);
    expect([server.url, await ask('/note?c'), await daysAhead(), controls.mail()]).toEqual([
      url,
      'c',
      [0, 0],
      [],
    ]);
    await ask('/mail?third');
    await server.reset(signal);
    expect([await ask('/note?d'), controls.mail()]).toEqual(['cd', []]);
  });

  it('is owed before a verdict once the clock has moved, even with a reset command', async () => {
    const { host, settings, controls, daysAhead } = await start();
    const withReset = { ...settings, reset: 'test -n "$RELEVO_SMTP_URL"' };
    await host.ensure(withReset, signal);
    await host.main.reset(signal);
    await controls.setClockOffset(DAY_MS);
    await host.ensure(withReset, signal, 'any');
    expect(await daysAhead()).toEqual([1, 1]);
    await host.ensure(withReset, signal, 'of_checks');
    expect(await daysAhead()).toEqual([0, 0]);
  });

  it('leaves no server behind when it overlaps another, or a stop', async () => {
    const { server, shell, controls } = await start();
    const living = () => shell.processes().filter(({ isAlive }) => isAlive);
    await Promise.all([controls.restart(signal), controls.restart(signal)]);
    expect([living().length, await server.isUp()]).toEqual([1, true]);
    await Promise.all([expect(controls.restart(signal)).rejects.toThrow('was stopped'), server.stop()]);
    expect(living()).toEqual([]);
  });

  it('says why the app does not come back, and the next check finds it running', async () => {
    const { server, controls, ask } = await start();
    await ask('/note?corrupt');
    await expect(controls.restart(signal)).rejects.toMatchObject({
      kind: 'broken',
      message: expect.stringMatching(/did not come back[^]*exited with code 1[^]*notes are corrupt/),
    });
    expect(await server.isUp()).toBe(false);
    await server.reset(signal);
    expect(await ask('/note?new')).toBe('new');
  });
});
