import fs from 'node:fs';
import path from 'node:path';
import { conversationOf } from './support/conversation';
import { promptText } from './support/model';
import { expect, test } from './support/test';

const APP = path.join(import.meta.dirname, 'fixtures/reading-list');
const removeMobyDick = {
  action: 'click',
  target: { role: 'button', within: { role: 'listitem', has_text: 'Moby' } },
};
const expectBooks = (count: number) => ({
  action: 'expect',
  target: { role: 'listitem' },
  count,
  timeout_seconds: 1,
});

test('the agent reproduces a bug through a confirm, fixes it once allowed, and sees the fix', async ({
  relevo,
  model,
}) => {
  const folder = relevo.folder(
    Object.fromEntries(fs.readdirSync(APP).map((name) => [name, fs.readFileSync(path.join(APP, name))])),
  );
  let { app, page } = await relevo.window(folder);
  let chat = conversationOf(page);
  const actions = page.getByRole('region', { name: 'Actions', exact: true });
  /** Allows the call, once the panel has shown this of it. */
  async function allow<Result>(call: Promise<Result>, shown: string) {
    await expect(actions).toContainText(shown);
    await actions.getByRole('button', { name: 'Allow', exact: true }).click();
    return call;
  }

  await chat.send('Cancel still removes the book. Find out why, and fix it.');
  const started = await allow(model.command('npm start', { wait_seconds: 1 }), 'npm start');
  let output = started.text;
  while (!output.includes('http://')) output += (await model.call('process', { id: 1, action: 'read' })).text;
  const url = /http:\S+/.exec(output)![0];
  await expect(page.getByRole('tab', { name: /npm start/ })).toBeVisible();

  const asked = await allow(model.browser({ action: 'goto', url }, removeMobyDick), url);
  expect(asked.text).toMatch(/confirm.*Remove Moby-Dick\?/);
  await expect(page.getByRole('alertdialog')).toContainText('Remove Moby-Dick?');
  const reproduced = await model.browser({ action: 'dialog', accept: false }, expectBooks(3));
  expect(reproduced.isError).toBe(true);

  await model.call('read_file', { path: 'app.js' });
  const fix = {
    path: 'app.js',
    old_text: 'confirm(`Remove ${title}?`);\n    item',
    new_text: 'if (confirm(`Remove ${title}?`)) item',
  };
  const edit = model.call('edit_file', fix);
  await expect(actions).toContainText('if (confirm(');
  expect(folder.read('app.js')).not.toContain('if (confirm(');
  await allow(edit, 'app.js');

  const seen = await model.browser(
    { action: 'reload' },
    removeMobyDick,
    { action: 'dialog', accept: false },
    expectBooks(3),
    removeMobyDick,
    { action: 'dialog', accept: true },
    expectBooks(2),
    { action: 'screenshot' },
  );
  expect([seen.isError, seen.images.length]).toEqual([false, 1]);
  const last = await model.say('The answer of `confirm` was ignored. Cancel now keeps the book.');
  await chat.endsWith('Cancel now keeps the book.');
  const transcript = await chat.log.innerText();

  await app.close();
  await expect(fetch(url)).rejects.toThrow();
  ({ page } = await relevo.window(folder));
  chat = conversationOf(page);
  await expect(chat.log).toHaveText(transcript, { useInnerText: true });
  await chat.send('Thanks');
  const resumed = await model.say('You are welcome.');
  expect(promptText(resumed)).toContain('if (confirm(');
  expect(resumed.usage.cache_read_input_tokens).toBe(last.tokens);
});
