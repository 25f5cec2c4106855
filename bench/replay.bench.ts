// `relevo verify` beside @playwright/test on the suite that `relevo export` writes, each from launch to exit.
import fs from 'node:fs';
import path from 'node:path';
import { CHAT_FEATURES, provenChatFiles } from '../e2e/support/chat-app';
import { runExportedSuite } from '../e2e/support/exported-suite';
import { featureFiles } from '../e2e/support/features';
import { fixtureApp } from '../e2e/support/fixture-app';
import { expect, test } from '../e2e/support/test';
import { compare } from './support/figures';
import { peerFile } from './support/peers.mjs';

const CHECKS = Number(process.env.BENCH_CHECKS ?? 200);

const repeated = (features: { description: string; check: object[] }[]) =>
  Array.from({ length: CHECKS }, (_, index) => {
    const { description, check } = features[index % features.length]!;
    return { description: `${description} (${index + 1})`, check };
  });

const on = (action: string, target: object, fields = {}) => ({ action, target, ...fields });
const add = (text: string) => [
  on('fill', { placeholder: 'What needs to be done?' }, { text }),
  { action: 'press', key: 'Enter' },
];
const twoTodos = [...add('Milk {{unique}}'), ...add('Bread')];
const complete = on('check', { css: '#todo-list .toggle', nth: 0 });
const listed = (count: number) => on('expect', { css: '#todo-list li' }, { count });
const left = (text: string) => on('expect', { css: '#todo-count' }, { text });

const TODO_FEATURES = Object.entries({
  Adds: [...twoTodos, listed(2), left('2 items')],
  Completes: [...twoTodos, complete, left('1 item')],
  Filters: [...twoTodos, complete, on('click', { role: 'link', name: 'Active' }), listed(1), left('1 item')],
  Clears: [...twoTodos, complete, on('click', { css: '#clear-completed' }), listed(1), left('1 item')],
  Remembers: [...twoTodos, { action: 'reload' }, listed(2), left('2 items')],
}).map(([description, check]) => ({ description, check }));

const STATIC_SERVER = `const fs = require('fs');
const types = { js: 'text/javascript', css: 'text/css', png: 'image/png' };
require('http').createServer(({ url }, response) => {
  fs.readFile('site' + (url === '/' ? '/index.html' : url), (error, bytes) =>
    response.writeHead(error ? 404 : 200, { 'content-type': types[url.split('.').pop()] ?? 'text/html' }).end(bytes));
}).listen(process.env.PORT, '127.0.0.1', () => console.log('http://127.0.0.1:' + process.env.PORT));
`;

const APPS = {
  TodoMVC(relevo, workers: number) {
    const folder = relevo.folder({
      'init.sh': 'exec node server.cjs',
      'server.cjs': STATIC_SERVER,
      ...featureFiles(repeated(TODO_FEATURES), { workers }),
    });
    fs.cpSync(peerFile('todomvc', 'examples/vanillajs'), path.join(folder.root, 'site'), { recursive: true });
    return folder;
  },
  'the chat app': (relevo, workers: number) =>
    fixtureApp(relevo, 'chat', {
      ...provenChatFiles(),
      ...featureFiles(repeated(CHAT_FEATURES), { workers }),
    }),
};

async function timed<Value>(work: Promise<Value>) {
  const startedAt = performance.now();
  return { value: await work, seconds: (performance.now() - startedAt) / 1000 };
}

for (const [app, open] of Object.entries(APPS)) {
  for (const workers of [1, 2]) {
    const name = `Replaying ${CHECKS} checks of ${app}, workers: ${workers}`;
    test(name, async ({ relevo }) => {
      const folder = open(relevo, workers);
      const suite = path.join(folder.root, 'suite');
      expect((await relevo.command(['export', folder.root, '--out', suite]).exited).code).toBe(0);

      const own = await timed(relevo.command(['verify', folder.root, '--json']).exited);
      expect(own.value.result.features).toEqual({ passing: CHECKS, total: CHECKS });
      const peer = await timed(runExportedSuite(suite, relevo.env, [`--workers=${workers}`]));
      expect(Object.values(peer.value)).toEqual(Array(CHECKS).fill('passed'));
      compare(
        name,
        { value: own.seconds, peer: '@playwright/test', peerValue: peer.seconds, unit: 's' },
        { atMost: 0.5 },
      );
    });
  }
}
