// Relevo's browser beside Chrome DevTools MCP, both with default settings and timed at an MCP client.
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import express from 'express';
import { click, goto } from '../e2e/support/browser';
import { expect, test } from '../e2e/support/test';
import { ROOT } from '../scripts/checkout.mjs';
import { compare, median, report } from './support/figures';
import { peerEnvironment, peerFile, peerNode } from './support/peers.mjs';

const PEER = 'chrome-devtools-mcp';
const ROUNDS = 9;
const TABLE_ROWS = 500;

type Move = { kind: 'open' | 'add' | 'complete' | 'filter' | 'clear'; name: string; shows: RegExp };

/** `shows` must be in the step's own result, so that neither side wins by saying nothing. */
const flow = (url: string): Move[] => [
  { kind: 'open', name: url, shows: /What needs to be done/ },
  { kind: 'add', name: 'Buy milk', shows: /Buy milk[^]*"1"/ },
  { kind: 'add', name: 'Walk the dog', shows: /Walk the dog/ },
  { kind: 'add', name: 'Pay the rent', shows: /Pay the rent/ },
  { kind: 'complete', name: 'Walk the dog', shows: /checked/ },
  { kind: 'filter', name: 'Active', shows: /#\/active/ },
  { kind: 'filter', name: 'Completed', shows: /Walk the dog/ },
  { kind: 'filter', name: 'All', shows: /Buy milk[^]*Pay the rent/ },
  { kind: 'clear', name: 'Clear completed', shows: /Buy milk|Walk the dog/ },
  { kind: 'complete', name: 'Buy milk', shows: /checked/ },
];

async function connect(server: { command: string; args: string[]; env: any }) {
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(new StdioClientTransport({ ...server, stderr: 'ignore' }));
  async function call(name: string, input: object) {
    const { content, isError } = (await client.callTool({ name, arguments: { ...input } })) as any;
    const text: string = content.map((part) => part.text ?? '').join('\n');
    if (isError) throw new Error(text);
    return text;
  }
  return { call, close: () => client.close() };
}

function stepsFor({ kind, name }: Move) {
  if (kind === 'open') return [goto(name)];
  if (kind === 'filter') return [click({ role: 'link', name })];
  if (kind === 'clear') return [click(name)];
  if (kind === 'complete') return [click({ role: 'checkbox', within: { role: 'listitem', has_text: name } })];
  return [
    { action: 'fill', target: { role: 'textbox' }, text: name },
    { action: 'press', key: 'Enter' },
  ];
}

async function startRelevo(relevo) {
  const args = [path.join(ROOT, 'scripts/relevo.mjs'), 'mcp', relevo.folder().root, '--mode', 'edits'];
  const { call, close } = await connect({ command: process.execPath, args, env: relevo.env });
  const run = (steps: object[]) => call('browser', { steps });
  return { run, close, play: (move: Move) => run(stepsFor(move)) };
}

/** One call a step, but for opening, which gives no snapshot. */
async function startPeer() {
  const browser = ['--headless', '--isolated', '--executablePath=/usr/bin/chromium', '--viewport=1280x720'];
  const { call, close } = await connect({
    command: peerNode(),
    args: [peerFile('.bin', PEER), ...browser, '--chrome-arg=--no-sandbox', '--no-usage-statistics'],
    env: { ...peerEnvironment(), CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1' },
  });
  const pageId = Number(/^(\d+):/m.exec(await call('list_pages', {}))![1]);
  let seen = '';
  const act = (tool: string, line: string, more = {}) => {
    const uid = new RegExp(`uid=(\\S+) ${line}`).exec(seen)![1];
    return call(tool, { pageId, uid, includeSnapshot: true, ...more });
  };
  async function move({ kind, name }: Move) {
    if (kind === 'add') return act('fill', 'textbox', { value: `${name}\n` });
    if (kind === 'complete') return act('click', `checkbox.*\\n.*"${name}"`);
    if (kind !== 'open') return act('click', `${kind === 'filter' ? 'link' : 'button'} "${name}`);
    return (await call('navigate_page', { pageId, url: name })) + (await call('take_snapshot', { pageId }));
  }
  return { close, play: async (one: Move) => (seen = await move(one)) };
}

async function timeFlow(play: (move: Move) => Promise<string>, url: string) {
  const steps = [];
  for (const move of flow(url)) {
    const startMs = performance.now();
    const text = await play(move);
    steps.push({ ms: performance.now() - startMs, chars: text.length, isClick: !/open|add/.test(move.kind) });
    expect(text).toMatch(move.shows);
  }
  return {
    ms: steps.reduce((sum, { ms }) => sum + ms, 0),
    chars: steps.reduce((sum, { chars }) => sum + chars, 0),
    clickMs: median(steps.filter(({ isClick }) => isClick).map(({ ms }) => ms)),
  };
}

test('the ten-step TodoMVC flow', async ({ relevo }) => {
  const [ours, theirs] = [await startRelevo(relevo), await startPeer()];
  // A new port is a new origin, and so an empty list.
  const newApp = () => relevo.site(express().use(express.static(peerFile('todomvc/examples/vanillajs'))));
  const rounds = [];
  for (let round = 0; round <= ROUNDS; round += 1) {
    const own = await timeFlow(ours.play, await newApp());
    const peer = await timeFlow(theirs.play, await newApp());
    const steps = flow(await newApp()).flatMap(stepsFor);
    const startMs = performance.now();
    expect(await ours.run(steps)).toMatch(/checked[^]*Buy milk[^]*Pay the rent[^]*"1"/);
    // The first round starts the browsers.
    if (round > 0) rounds.push({ own, peer, oneCallMs: performance.now() - startMs });
  }
  await Promise.all([ours.close(), theirs.close()]);

  const both = (figure: string, unit: string) => ({
    value: median(rounds.map(({ own }) => own[figure])),
    peerValue: median(rounds.map(({ peer }) => peer[figure])),
    peer: PEER,
    unit,
  });
  compare('A click with its result', both('clickMs', 'ms'), { atMost: 1 / 3 });
  compare('Ten-step flow, one call a step, time', both('ms', 'ms'), { atMost: 1 / 4 });
  compare('Ten-step flow, one call a step, text', both('chars', 'characters'), { atMost: 1 / 2 });
  report('Ten-step flow in one call', median(rounds.map(({ oneCallMs }) => oneCallMs)), 'ms');
});

test('a table of 500 rows', async ({ relevo }) => {
  const rowAt = (row: number) =>
    `<tr><td>Order ${row}.<td>Customer ${row}<td>${row * 7} EUR<td>Shipped<td><button>Edit</button>`;
  const rows = Array.from({ length: TABLE_ROWS }, (_, row) => rowAt(row));
  const open: Move = {
    kind: 'open',
    name: await relevo.site({ '/': `<table>${rows.join('')}` }),
    shows: /./,
  };
  const [ours, theirs] = [await startRelevo(relevo), await startPeer()];
  const [own, peer] = [await ours.play(open), await theirs.play(open)];
  const sizes = { value: own.length, peer: PEER, peerValue: peer.length, unit: 'characters' };
  compare('First result for a 500-row table', sizes, { atMost: 1 / 4 });

  let reached = 0;
  for (let row = 0; row < TABLE_ROWS; row += 1) {
    const text = await ours.run([{ action: 'snapshot', target: { css: 'tr', nth: row } }]);
    if (text.includes(`Customer ${row}"`)) reached += 1;
  }
  report('Rows reached by narrowing', reached, 'rows', { atLeast: TABLE_ROWS });
  await Promise.all([ours.close(), theirs.close()]);
});
