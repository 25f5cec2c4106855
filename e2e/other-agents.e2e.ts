// Another agent in place of Relevo's own loop. tools/agents.tools.ts has the real ones.
import fs from 'node:fs';
import path from 'node:path';
import { RequestError } from '@agentclientprotocol/sdk';
import { expectAccessible } from './support/accessibility';
import { conversationOf } from './support/conversation';
import { ADDS, appFiles, COUNTER, featureFiles, passesIn } from './support/features';
import { startAgent } from './support/other-agent';
import { expect, test } from './support/test';

const NO_KEY = { ANTHROPIC_API_KEY: undefined };

test('an installed agent works in the window, under the user’s rules', async ({ relevo }) => {
  using agent = await startAgent();
  const folder = relevo.folder({ 'a.txt': 'old\n' });
  const programs = relevo.folder(
    { gemini: `#!/bin/bash\nexec ${agent.command}`, claude: '' },
    { git: false },
  );
  fs.chmodSync(path.join(programs.root, 'gemini'), 0o755);
  const env = { ...NO_KEY, PATH: `${programs.root}:${relevo.env.PATH}` };
  const first = await relevo.window(folder, { env, trust: false });
  let { page } = first;
  let chat = conversationOf(page);

  await test.step('it is chosen in the picker, and starts only in a trusted folder', async () => {
    await page.getByRole('button', { name: 'Only read it' }).click();
    await chat.pane.getByRole('combobox', { name: 'Model' }).click();
    await page.getByRole('option', { name: /Claude Code.*needs a download/ }).click();
    await expect(page.getByRole('dialog')).toContainText('claude-agent-acp');
    await expectAccessible(page, 'agent-download');
    await page.getByRole('button', { name: 'Cancel' }).click();
    expect(fs.existsSync(path.join(relevo.dataFolder, 'agents'))).toBe(false);
    await chat.pane.getByRole('combobox', { name: 'Model' }).click();
    await page.getByRole('option', { name: /Gemini CLI/ }).click();
    await chat.send('Hello.');
    await chat.endsWith('only in a trusted folder');
    await first.invoke('app.trustProject', { project: first.project });
  });

  await test.step('its plan, its calls and their approvals show', async () => {
    await chat.send('Change the file.');
    const turn = await agent.turn();
    expect(turn.text).toMatch(/verify_feature[^]*Change the file/);
    await turn.update({
      sessionUpdate: 'plan',
      entries: [{ content: 'Edit it', priority: 'high', status: 'pending' }],
    });
    await turn.say('I will edit it.');
    const diff = { type: 'diff', path: path.join(folder.root, 'a.txt'), oldText: 'old\n', newText: 'new\n' };
    await turn.update({
      sessionUpdate: 'tool_call',
      toolCallId: 'e',
      title: 'Edit',
      kind: 'edit',
      content: [diff],
    });
    const asked = turn.ask({ toolCallId: 'e' });
    const card = page.getByRole('region', { name: 'Actions' }).getByRole('article');
    await expect(card).toContainText(/a\.txt[^]*new/);
    await expect(chat.log).toContainText('run outside Relevo’s sandbox');
    await expectAccessible(page, 'agent-approval');
    await card
      .getByRole('button', { name: /^Allow/ })
      .first()
      .click();
    expect(await asked).toBe('allow_once');
    folder.write('a.txt', 'new\n');
    await turn.update({ sessionUpdate: 'tool_call_update', toolCallId: 'e', status: 'completed' });
    folder.write('unreported.txt', '');
    const list = [{ path: path.join(folder.root, 'feature_list.json') }];
    expect(await turn.ask({ toolCallId: 'f', title: 'Write', kind: 'edit', locations: list })).toBe(
      'reject_once',
    );
    expect((await turn.tool('read_file', { path: 'a.txt' })).text).toContain('new');
    expect((await fetch(turn.server.url, { method: 'POST' })).status).toBe(401);
    await turn.end('It is changed.');
    await chat.endsWith('It is changed.');
    await expect(chat.log).toContainText(/I will edit it.*Edit.*a\.txt.*Read.*a\.txt/);
    await expect(page.getByText('unknown cost').first()).toBeVisible();
    await expectAccessible(page, 'agent-conversation');
    await expect(page.getByText(/^Context \d/)).toHaveCount(0);
    await page.getByRole('tab', { name: 'Context' }).click();
    await expect(page.getByRole('region', { name: 'Next request' })).toContainText('Gemini CLI keeps');
    await expectAccessible(page, 'agent-context');
    await expect(fetch(turn.server.url)).rejects.toThrow('fetch failed');
  });

  await test.step('after a restart its own session goes on, and Stop ends one that does not listen', async () => {
    await first.app.close();
    ({ page } = await relevo.window(folder, { env }));
    chat = conversationOf(page);
    await chat.send('And more.');
    const turn = await agent.turn();
    expect([turn.sessionId, turn.text.includes('Change the file')]).toEqual(['s1', false]);
    await turn.say('Half a thought');
    await expect(chat.log).toContainText('Half a thought');
    await chat.button('Stop').click();
    await turn.cancelled;
    await chat.endsWith('Half a thought');
    await chat.send('Delete it all.');
    await agent.turn();
    await chat.button('Stop').click();
    await expect(chat.button('Stop')).toBeHidden();
    await chat.send('Never mind.');
    const next = await agent.turn();
    expect(next.text).not.toContain('Delete it all');
    await next.end('I will not.');
    await chat.endsWith('I will not.');
    await expect(chat.log).not.toContainText('Replayed history');
  });

  await test.step('a rewind takes back its files, and it forgets what was rewound', async () => {
    await chat.button('Rewind or fork from here').nth(2).click();
    await page.getByRole('menuitem', { name: 'Rewind conversation only' }).click();
    await expect(chat.box).toHaveValue('And more.');
    await chat.send('Something else.');
    const turn = await agent.turn();
    expect([turn.sessionId, turn.text.includes('And more')]).toEqual(['s2', false]);
    expect(turn.text).toMatch(/It is changed[^]*Something else/);
    await turn.end('Very well.');
    await chat.endsWith('Very well.');
    await chat.button('Rewind or fork from here').nth(1).click();
    await page.getByRole('menuitem', { name: 'Rewind files only' }).click();
    await page.getByRole('dialog').getByRole('button', { name: 'Rewind' }).click();
    await expect.poll(() => folder.git('status', '--porcelain').trim()).toBe('');
  });
});

test('a run with another agent waits out its limit, outlives its death, and has it review', async ({
  relevo,
}) => {
  using agent = await startAgent();
  const folder = relevo.folder({
    ...appFiles('<h1>Empty</h1>'),
    ...featureFiles([{ description: 'It counts' }]),
  });
  const args = ['build', folder.root, '--agent', agent.command, '--mode', 'auto', '--json', '--no-journeys'];
  const limited = await relevo.command([...args, '--max-cost', '5'], NO_KEY).exited;
  expect([limited.code, limited.stderr]).toEqual([2, expect.stringContaining('does not report its cost')]);

  const build = relevo.command(args, NO_KEY);
  (await agent.turn()).die();
  let turn = await agent.turn();
  expect(turn.text).toContain('It counts');
  const _meta = { '_claude/rateLimit': { resetsAt: Date.now() / 1000 + 1 } };
  await turn.update({ sessionUpdate: 'usage_update', used: 1, size: 2, _meta });
  turn.fail(RequestError.internalError({ errorKind: 'rate_limit' }, 'You have hit your limit'));

  turn = await agent.turn();
  const command = { kind: 'execute', title: 'curl', rawInput: { command: 'curl example.test' } };
  expect(await turn.ask({ toolCallId: 'c', ...command }), 'it would run outside the sandbox').toBe(
    'reject_once',
  );
  turn.giveUp();
  turn = await agent.turn();
  expect(turn.text).toMatch(/"curl" was refused.*outside the sandbox/s);
  expect(await turn.ask({ toolCallId: 'm', title: 'mcp__relevo_session__verify_feature' })).toBe(
    'allow_once',
  );
  fs.writeFileSync(path.join(turn.cwd, 'index.html'), COUNTER);
  const verified = turn.tool('verify_feature', { feature: 1, steps: ADDS });
  const review = await agent.turn();
  expect(review.server.headers).not.toEqual(turn.server.headers);
  await review.tool('verdict', { approved: true, reason: 'It counts.' });
  await review.end('Judged.');
  expect(await verified).toMatchObject({ isError: false });
  await turn.end('Done.');

  const { code, result, stderr, events } = await build.exited;
  expect([code, result.unpriced, passesIn(folder)], stderr).toEqual([0, true, [true]]);
  expect(stderr).toContain('no cost limit');
  expect(events.flatMap(({ activity }) => activity?.cause ?? [])).toEqual([
    expect.stringContaining('ended unexpectedly (exit code 3): out of memory'),
    expect.stringContaining('has reached its limit'),
  ]);
  expect(fs.readFileSync(result.report, 'utf8')).toContain('unknown cost');
});

test('an agent that is missing or signed out gives the cause', async ({ relevo }) => {
  using agent = await startAgent();
  const run = (name: string) => relevo.run(relevo.folder(), { args: ['--agent', name], env: NO_KEY }).exited;
  expect((await run('opencode')).stderr).toContain('opencode was not found');
  expect((await run('no-such-program --acp')).result.text).toContain('no-such-program: command not found');
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'echo Today is Friday' }] }] };
  const folder = relevo.folder({ '.claude/settings.json': JSON.stringify({ hooks }) });
  const signedOut = relevo.run(folder, { args: ['--agent', agent.command, '--hooks'], env: NO_KEY }).exited;
  const turn = await agent.turn();
  expect(turn.text).toContain('Today is Friday');
  turn.fail(RequestError.authRequired());
  expect((await signedOut).result).toMatchObject({
    status: 'failed',
    text: expect.stringContaining('is not signed in'),
  });
});

test('Codex gets the user’s CODEX_CONFIG under Relevo’s own settings, and a broken one is named', async ({
  relevo,
}) => {
  const programs = relevo.folder(
    { 'codex-acp': '#!/bin/bash\nprintf %s "$CODEX_CONFIG" > "$0.json"' },
    { git: false },
  );
  fs.chmodSync(path.join(programs.root, 'codex-acp'), 0o755);
  const env = { ...NO_KEY, PATH: `${programs.root}:${relevo.env.PATH}` };
  const run = (CODEX_CONFIG: string) =>
    relevo.run(relevo.folder(), { args: ['--agent', 'codex'], env: { ...env, CODEX_CONFIG } }).exited;

  const broken = await run('{"token": "hunter2"');
  expect.soft(broken.result.text).toContain('CODEX_CONFIG is not a JSON object');
  expect.soft(broken.stdout + broken.stderr).not.toContain('hunter2');
  expect.soft(programs.has('codex-acp.json')).toBe(false);

  await run(
    JSON.stringify({
      model: 'mine',
      features: { shell_tool: true, undo: true },
      'features.shell_tool': true,
      mcp_servers: { docs: { command: 'docs' }, relevo_session: { enabled: false } },
    }),
  );
  const config = JSON.parse(programs.read('codex-acp.json'));
  expect(config).toEqual({
    model: 'mine',
    features: { shell_tool: false, undo: true },
    mcp_servers: { docs: { command: 'docs' }, relevo_session: expect.objectContaining({ required: true }) },
  });
  expect(config.mcp_servers.relevo_session.enabled).toBeUndefined();
});
