import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { describe, expect, it, onTestFinished } from 'vitest';
import { AppServer } from './app-server';
import { IsolatedCommands } from './isolated-commands';
import { freePorts, listenOn, portOfServer, printedAddresses } from './portable/addresses';
import { confinesCommands, openApp } from './test-app';

/** `node serve.cjs PORT TYPE [DELAY_MS]`. It reads its text once, as a server with no watcher does. */
const SERVE = `const [port, type, delay] = process.argv.slice(2);
const body = [require('fs').readFileSync('text'), process.env.RELEVO_CHECK, process.env.TOKEN].join();
const server = require('http').createServer((_, res) => res.writeHead(200, { 'content-type': type }).end(body));
setTimeout(() => server.listen(port, '127.0.0.1'), delay);`;

const { signal } = new AbortController();
const read = async (url?: string) => (await fetch(url!, { headers: { connection: 'close' } })).text();

const open = (init: string | undefined, limits?) =>
  openApp({ 'serve.cjs': SERVE, text: 'one', ...(init && { 'init.sh': init }) }, limits);

async function quickstart() {
  const { PORT: api, PORT_2: web } = await freePorts();
  const init = `node serve.cjs ${api} application/json 400 > /dev/null 2>&1 &
nohup node serve.cjs ${web} text/html > /dev/null 2>&1 &
echo "Backend:  http://127.0.0.1:${api}"
echo "Frontend: http://127.0.0.1:${web}"`;
  return { ...open(init), api, web };
}

describe('starting the app', () => {
  it('restarts it, with empty data, only when the code has changed', async () => {
    const { project, host, ensure } = open('exec node serve.cjs $PORT text/html');
    await ensure();
    const { url, access } = host.main;
    expect(await read(url)).toBe('one,1,t0ken');
    project.write({ 'feature_list.json': '[]', 'claude-progress.txt': 'notes' });
    await ensure();
    expect(host.main.access).toEqual(access);

    project.write({ text: 'two' });
    await ensure();
    expect(await read(url)).toBe('two,1,t0ken');
    expect(fs.existsSync(access.env.RELEVO_DATA_DIR!)).toBe(false);
  });

  it('keeps its host name across restarts, so that cookies hold', async () => {
    const printing = (name: string) => `echo http://${name}:$PORT; exec node serve.cjs $PORT text/html`;
    const { project, host, ensure } = open(printing('127.0.0.1'));
    await ensure();
    const { url } = host.main;
    project.write({ 'init.sh': printing('localhost'), text: 'two' });
    await ensure();
    expect([host.main.url, await read(url)]).toEqual([url, 'two,1,t0ken']);
  });

  it('restarts it when its data would not do for a verdict', async () => {
    const { host } = open('exec node serve.cjs $PORT text/html');
    async function restartsFor(need, settings = {}) {
      const { data } = host.main;
      await host.ensure(settings, signal, need);
      return host.main.data !== data;
    }
    const write = () => fs.appendFileSync(`${host.main.data!.folder}/rows`, 'row');
    await restartsFor('any');
    write();
    expect([await restartsFor('any'), await restartsFor('of_checks')]).toEqual([false, true]);
    write();
    host.main.data!.noteChecks();
    expect([await restartsFor('of_checks'), await restartsFor('as_started')]).toEqual([false, true]);
    host.main.data!.noteUseByHand();
    expect(await restartsFor('of_checks')).toBe(true);

    await restartsFor('any', { reset: 'true' });
    write();
    expect(await restartsFor('as_started', { reset: 'true' })).toBe(false);
  });

  it('names Windows line endings in the script', async () => {
    await expect(open('set -e\r\nexec node serve.cjs $PORT text/html\r\n').ensure()).rejects.toThrow(
      'Save it with LF',
    );
  });

  it('waits for both servers of a script that ignores $PORT and exits, and takes over from the agent’s', async () => {
    const { shell, host, ensure, api, web } = await quickstart();
    const start = (command: string) => shell.start({ command, owner: 'agent', confined: confinesCommands });
    const [server, other] = [await start(`node serve.cjs ${web} text/html`), await start('sleep 60')];
    await expect.poll(() => shell.listeningPorts(server), { timeout: 20_000 }).toHaveLength(1);

    expect((await ensure()).stopped).toEqual([server.id]);
    expect([host.main.url, other.isAlive]).toEqual([`http://127.0.0.1:${web}/`, true]);
    expect(await read(`http://127.0.0.1:${api}`)).toBe('one,1,t0ken');
    await using workers = await host.workersFor(2, { workers: 2 });
    workers.servers();
    await expect
      .poll(() => shell.processes().find(({ label }) => label === 'app 2')?.isAlive, { timeout: 20_000 })
      .toBe(false);
    expect(workers.servers()).toEqual([host.main]);
    await host.main.stop();
    expect(await shell.listenersOn(Number(api))).toEqual([]);
  });

  it('names a foreign process on one of its ports, and leaves it running', async () => {
    const { ensure, api } = await quickstart();
    const foreign = http.createServer((_request, response) => response.end('stale'));
    await once(foreign.listen(Number(api), '127.0.0.1'), 'listening');
    onTestFinished(() => void foreign.close());
    const message = expect.stringContaining(`Port ${api} is held by process ${process.pid}`);
    await expect(ensure()).rejects.toMatchObject({ kind: 'foreign_process', message });
    expect(foreign.listening).toBe(true);
  });

  it.for(['open', 'listed', 'isolated'])(
    'takes other ports when its own is lost during the start, with the network %s',
    async (network, { skip }) => {
      skip(network !== 'open' && !confinesCommands);
      const init =
        'echo $PORT > port; until [ -e go ]; do sleep 0.05; done; exec node serve.cjs $PORT text/html';
      const { project, host, shell, secrets } = openApp(
        { 'serve.cjs': SERVE, text: 'one', 'init.sh': init },
        undefined,
        network === 'listed',
      );
      let app = host.main;
      if (network === 'isolated') {
        const commands = await IsolatedCommands.open({ root: project.root, shell, underCheck: true });
        app = new AppServer({ root: project.root, commands, secrets }, 'app');
        onTestFinished(() => app.stop().finally(() => commands[Symbol.dispose]()));
      }
      const started = app.restart({}, signal);
      await expect.poll(() => fs.existsSync(`${project.root}/port`), { timeout: 20_000 }).toBe(true);
      const foreign = await listenOn(Number(app.ports.PORT));
      onTestFinished(() => void foreign.close());
      project.write({ go: '' });
      await started;
      expect(app.ports.PORT).not.toBe(portOfServer(foreign));
      expect(await read(app.url)).toMatch(/^one,1,/);
    },
  );

  it.runIf(confinesCommands)(
    'does not take the port that it holds for a listed app as a stranger’s',
    async () => {
      const blink = `const server = require('net').createServer().listen(process.env.PORT, '127.0.0.1');
      setTimeout(() => server.close(), 600)`;
      const start =
        'echo >> starts; node blink.cjs; node serve.cjs $PORT_2 text/plain 600 & node serve.cjs $PORT text/html 600';
      const files = { 'serve.cjs': SERVE, 'blink.cjs': blink, text: 'one' };
      const { project, ensure } = openApp(files, undefined, true);
      await ensure({ start, url: 'http://127.0.0.1:$PORT' });
      expect(fs.readFileSync(`${project.root}/starts`, 'utf8')).toBe('\n');
    },
  );

  it('waits for $PORT_2 and for the configured addresses', async () => {
    const { host, ensure } = open(undefined);
    const start = 'node serve.cjs $PORT_2 text/plain 400 & node serve.cjs $PORT text/html';
    await ensure({ start, url: 'http://127.0.0.1:$PORT/app', ready: ['http://127.0.0.1:${PORT_2}/health'] });
    expect(host.main.url).toBe(`http://127.0.0.1:${host.main.ports.PORT}/app`);
    expect(await host.main.listeningPorts()).toHaveLength(2);
  });

  it('finds a server that speaks only TLS and prints nothing', async () => {
    const { host, ensure } =
      open(`openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=dev -keyout key -out cert
      exec openssl s_server -quiet -www -key key -cert cert -accept 127.0.0.1:$PORT`);
    await ensure();
    expect(host.main.url).toBe(`https://localhost:${host.main.ports.PORT}/`);
  });

  it.each([
    [undefined, /There is no init\.sh/],
    ['echo "no such table: notes"; exit 3', /exited with code 3[^]*no such table/],
    ['echo Done', /no server of its own answers/],
  ])('says why `%s` gives no app', async (init, message) => {
    await expect(open(init).ensure()).rejects.toThrow(message);
  });

  it.runIf(confinesCommands)(
    'says when the sandbox is why the app did not start, and the way on',
    async () => {
      await expect(open('mkdir .relevo/cache').ensure()).rejects.toThrow(
        /The sandbox may have blocked this.*--unconfined/,
      );
    },
  );

  it('needs no server, and no script, for a project with no pages', async () => {
    const { project, host, ensure } = open(undefined);
    await ensure({ pages: false });
    project.write({ 'init.sh': 'touch installed' });
    await ensure({ pages: false });
    expect([host.main.url, project.has('installed')]).toEqual([undefined, true]);
  });
});

describe('a slow start', () => {
  const limits = { latecomerMs: 1500, idleMs: 1500, totalMs: 50_000 };
  const serve = 'exec node serve.cjs $PORT text/html';
  const pastTheLimit = (work: string) => `end=$((SECONDS + 3)); while ((SECONDS < end)); do ${work}; done`;

  it.each([
    ['computes', ':'],
    ['prints', 'echo $((++line)); read -t 0.2'],
  ])('is waited for while it %s', async (_name, work) => {
    const { host, ensure } = open(`${pastTheLimit(work)}; ${serve}`, limits);
    await ensure();
    expect(await read(host.main.url)).toBe('one,1,t0ken');
  });

  it('fails once it is idle, naming the limit, the setting and its last output', async () => {
    await expect(open('echo "Waiting for the lock"; sleep 600', limits).ensure()).rejects.toThrow(
      /idle for the limit of 1\.5 s[^]*"start_timeout_seconds"[^]*Waiting for the lock/,
    );
  });

  it('has a limit even while it works', async () => {
    await expect(open('while :; do :; done', { ...limits, totalMs: 300 }).ensure()).rejects.toThrow(
      /not ready within the limit of 0\.3 s.*"start_timeout_seconds".*It has printed nothing/,
    );
  });

  it('has only the limit of start_timeout_seconds once that is set', async () => {
    const { host, ensure } = open('exec node serve.cjs $PORT text/html 500', {
      ...limits,
      idleMs: 1,
      totalMs: 1,
    });
    await ensure({ start_timeout_seconds: 50 });
    expect(await read(host.main.url)).toBe('one,1,t0ken');
    await expect(ensure({ start: 'sleep 600', start_timeout_seconds: 0.2 })).rejects.toThrow(
      'limit of 0.2 s',
    );
  });
});

it('reads the addresses that a script prints, the front end first', () => {
  const output = `API docs (http://0.0.0.0:3001/api/docs), health at http://localhost:3001/up.
    ➜  Local:   http://localhost:5173/
    ➜  Network: http://192.168.1.9:5173/ and https://example.com:8443/help`;
  expect(printedAddresses(output).map(String)).toEqual([
    'http://localhost:5173/',
    'http://localhost:3001/up',
  ]);
});
