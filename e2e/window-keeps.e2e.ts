// What the user has typed, allowed or chosen outlasts a switch, a quit and a crash.
import fs from 'node:fs';
import path from 'node:path';
import { expectAccessible } from './support/accessibility';
import { conversationOf } from './support/conversation';
import { ADDS, appFiles, COUNTER, featureFiles } from './support/features';
import { newText, promptText } from './support/model';
import { succeeds } from './support/results';
import { startOtherServer } from './support/stand-in/other-servers';
import { expect, test } from './support/test';

function hasStored(dataFolder: string, text: string) {
  const storage = path.join(dataFolder, 'chromium/Local Storage/leveldb');
  return fs.readdirSync(storage).some((name) => fs.readFileSync(path.join(storage, name)).includes(text));
}

test('a queued message, a draft and a session’s rule outlast a crash and Close project', async ({
  relevo,
  model,
}) => {
  const folder = relevo.folder({ 'src/a.js': 'one\n', 'big.txt': 'x'.repeat(40_000) });
  const first = await relevo.window(folder);
  let chat = conversationOf(first.page);

  await test.step('a rule for writing also covers editing, and a typed answer is an answer', async () => {
    await chat.send('/new Look at @big.txt now');
    await expect(chat.box).toHaveValue('Look at @big.txt now');
    await chat.button('Send').click();
    expect(newText(await model.request())).toContain('big.txt (not attached: over 30 KB)');
    await expect(chat.log).toContainText('not attached');
    const written = model.call('write_file', { path: 'src/b.js', content: 'two\n' });
    const { project } = first;
    const approvals = async () => (await first.invoke('permissions.state', { project })).approvals;
    await expect.poll(approvals).toHaveLength(1);
    const [{ id, proposedRules: rules }] = await approvals();
    await first.invoke('permissions.answerApproval', {
      project,
      id,
      answer: { choice: 'always', rules, scope: 'session' },
    });
    succeeds(await written);
    const asked = model.call('ask_user', { question: 'Which word?' });
    await expect(chat.pane).toContainText('Which word?');
    await chat.send('Three');
    expect((await asked).text).toBe('Three');
  });

  await chat.send('Queued before the crash');
  await expect(chat.pane).toContainText('Queued for the next step');
  await chat.box.fill('Half a thought');
  await expect.poll(() => hasStored(relevo.dataFolder, 'Half a thought')).toBe(true);
  first.app.process().kill('SIGKILL');
  await first.app.waitForEvent('close');
  model.forget();

  const { app, page, invoke, project } = await relevo.window(folder);
  chat = conversationOf(page);
  await test.step('after the crash', async () => {
    await expect(chat.box).toHaveValue('Half a thought');
    await expect(chat.pane).toContainText('Queued before the crash');
    await chat.button('Continue').click();
    expect(promptText(await model.request())).toContain('Queued before the crash');
    succeeds(await model.call('edit_file', { path: 'src/b.js', old_text: 'two', new_text: 'three' }));
  });

  await test.step('a stopped command is not a failed one, and closing keeps what was queued', async () => {
    await invoke('permissions.setMode', { project, mode: 'auto' });
    await model.reply({ calls: [{ name: 'run_command', input: { command: 'echo Waiting; sleep 60' } }] });
    await expect(chat.log).toContainText('sleep 60');
    await chat.send('Queued before closing');
    await expect(chat.pane).toContainText('Queued for the next step');
    await app.evaluate(({ dialog }) =>
      Object.assign(dialog, { showMessageBox: async () => ({ response: 1 }) }),
    );
    await invoke('app.closeProject', { project });
    await invoke('app.openFolder', { root: folder.root });
    await expect(chat.log).toContainText(/sleep 60Stopped.*Queued before closing/);
  });
});

test('a session keeps its model, shows a switch, and waits when its provider goes', async ({
  relevo,
  model,
}) => {
  const local = await startOtherServer('messages', { models: [{ id: 'coder' }] });
  const [secret, other] = [relevo.folder(), relevo.folder()];
  const { page, invoke, project } = await relevo.window(secret);
  const chat = conversationOf(page);
  const picker = page.getByRole('combobox', { name: 'Model', exact: true });
  const provider = { id: 'desk', name: 'Desk', protocol: 'messages', baseUrl: local.url };
  await invoke('models.saveProvider', { provider });
  async function talkLocally(text: string) {
    local.replies.push({ text: `Heard: ${text}` });
    await chat.send(text);
    await chat.endsWith(`Heard: ${text}`);
  }

  await chat.send('/model desk:coder');
  await talkLocally('One');
  await invoke('app.openFolder', { root: other.root });
  await page.getByRole('button', { name: 'Trust folder' }).click();
  await expect(picker).toContainText('Opus');
  await picker.click();
  await page
    .getByRole('option', { name: /^Sonnet/ })
    .first()
    .click();
  await invoke('app.updateSettings', { changes: { model: 'claude-haiku-5-5' } });
  await invoke('app.showProject', { project });
  await expect(picker).toContainText('coder');
  await talkLocally('Two');

  await page.getByRole('button', { name: 'Settings' }).click();
  await page.getByRole('tab', { name: 'Providers' }).click();
  await page.getByRole('button', { name: /^Desk/ }).click();
  await page.getByRole('button', { name: 'Remove Desk and its key' }).click();
  await expect(page.getByRole('dialog', { name: 'Desk is in use' })).toContainText('1 session will wait');
  await expectAccessible(page, 'provider-in-use');
  await page.getByRole('button', { name: 'Remove it' }).click();
  await page.getByRole('button', { name: 'Close', exact: true }).click();
  await expect(picker).toContainText('Choose a model');
  await chat.send('Three');
  await expect(page.getByText('Choose a model for it.').first()).toBeVisible();
  expect(model.requests).toEqual([]);

  await picker.click();
  await page
    .getByRole('option', { name: /^Sonnet/ })
    .first()
    .click();
  await expect(chat.log).toContainText('Switched to claude-sonnet');
  await chat.box.press('Enter');
  expect((await model.say('Heard.')).body.model).toMatch(/^claude-sonnet/);
  local.close();
});

test('a refused run leaves the mode alone, and an export to ~ goes to the home folder', async ({
  relevo,
}) => {
  const folder = relevo.folder(appFiles(COUNTER));
  const { invoke, project } = await relevo.window(folder);
  const request = { limits: {}, reviewsList: false, ownBranch: true };
  await expect(invoke('run.start', { project, request })).rejects.toThrow(/goal/);
  expect((await invoke('permissions.state', { project })).mode).toBe('ask');

  for (const [name, text] of Object.entries(featureFiles([{ description: 'Add counts up', check: ADDS }])))
    folder.write(name, text);
  await invoke('export.write', { project, folder: '~/checks' });
  expect([folder.has('~'), fs.existsSync(path.join(relevo.env.HOME!, 'checks/package.json'))]).toEqual([
    false,
    true,
  ]);
});
