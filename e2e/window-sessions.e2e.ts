import { once } from 'node:events';
import { expectAccessible } from './support/accessibility';
import { conversationOf } from './support/conversation';
import { newText } from './support/model';
import { expect, test } from './support/test';

test('the message box completes files and commands, takes images and recalls messages', async ({
  relevo,
  model,
}) => {
  const { page } = await relevo.window(relevo.folder({ 'docs/release notes.md': 'Ship on Friday' }));
  const chat = conversationOf(page);

  await expect(chat.box).toBeFocused();
  await page.keyboard.type('Read @relea');
  await expect(page.getByRole('option', { name: /release notes/ })).toBeVisible();
  await page.keyboard.press('Enter');
  await expect(chat.box).toHaveValue('Read @"docs/release notes.md" ');

  await chat.box.evaluate(async (box) => {
    const canvas = new OffscreenCanvas(40, 30);
    canvas.getContext('2d')!.fillRect(0, 0, 20, 20);
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([await canvas.convertToBlob()], 'shot.png', { type: 'image/png' }));
    box.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
  });
  await expect(chat.pane.getByRole('list', { name: 'Attachments' })).toHaveText('shot.png');
  await chat.pane.getByRole('combobox', { name: 'Effort' }).click();
  await page.getByRole('option', { name: 'Low' }).click();
  await chat.button('Send').click();

  const request = await model.say('Friday it is.');
  expect(newText(request)).toContain('Ship on Friday');
  expect(JSON.stringify(request.body)).toMatch(/"type":"image"/);
  expect(JSON.stringify(request.body)).toMatch(/"effort":"low"/);
  await chat.endsWith('Friday it is.');
  await expect(chat.log.getByRole('img', { name: 'shot.png' })).toHaveJSProperty('naturalWidth', 40);

  await chat.box.press('ArrowUp');
  await expect(chat.box).toHaveValue('Read @"docs/release notes.md"');
  await chat.box.press('ArrowDown');
  await expect(chat.box).toHaveValue('');
  await chat.box.fill('Mine');
  await chat.box.press('ArrowUp');
  await expect(chat.box).toHaveValue('Mine');

  await chat.box.fill('/ren');
  await page.keyboard.press('Tab');
  await page.keyboard.type('Release day\n');
  await expect(chat.button('Release day: switch session')).toBeVisible();

  await chat.pane.getByRole('combobox', { name: 'Model' }).click();
  await page
    .getByRole('option', { name: /^Haiku/ })
    .first()
    .click();
  await chat.send('/usr/bin is a path');
  expect((await model.say('So it is.')).body.model).toContain('haiku');
});

test('sessions are renamed, searched, exported and deleted, and outlast a restart or a crash', async ({
  relevo,
  model,
}) => {
  const folder = relevo.folder();
  let { app, page } = await relevo.window(folder);
  let chat = conversationOf(page);
  async function chooseSessionOption(name: string) {
    await chat.button('Session options').click();
    await page.getByRole('menuitem', { name }).click();
  }
  async function reopen() {
    ({ app, page } = await relevo.window(folder));
    chat = conversationOf(page);
  }

  await chat.send('Name a bird');
  await model.say('The kingfisher.');
  await chat.endsWith('The kingfisher.');
  await chooseSessionOption('Rename');
  await page.getByRole('textbox', { name: 'Title' }).fill('Birds');
  await page.keyboard.press('Enter');
  await expect(chat.button('Birds: switch session')).toBeVisible();
  await chat.box.fill('A draft about birds');
  await chat.button('New session').click();
  await expect(chat.box).toHaveValue('');
  await chat.send('Name a fish');
  await model.say('The pike.');
  await chat.endsWith('The pike.');

  await page.keyboard.press('ControlOrMeta+B');
  await page.keyboard.press('ControlOrMeta+4');
  await page.getByRole('separator', { name: 'Resize the conversation' }).press('ArrowRight');
  await expect(page.getByRole('region', { name: 'Actions', exact: true })).toBeHidden();
  const { width } = (await chat.pane.boundingBox())!;
  await app.close();

  await reopen();
  await expect(chat.log).toContainText('The pike.');
  await expect(page.getByRole('tab', { name: 'Context' })).toHaveAttribute('aria-selected', 'true');
  await expect(page.getByRole('region', { name: 'Actions', exact: true })).toBeHidden();
  expect((await chat.pane.boundingBox())!.width).toBeCloseTo(width, -1);

  await page.keyboard.press('ControlOrMeta+K');
  await page.getByRole('combobox', { name: 'Search sessions' }).fill('kingfisher');
  await expect(page.getByRole('option').first()).toContainText('Birds');
  await expectAccessible(page);
  await page.keyboard.press('Enter');
  await expect(chat.log).toContainText('The kingfisher.');
  await expect(chat.box).toHaveValue('A draft about birds');

  await app.evaluate(({ dialog }, filePath) => {
    dialog.showSaveDialog = async () => ({ canceled: false, filePath });
  }, `${folder.root}/birds.md`);
  await chooseSessionOption('Export');
  await expect(page.getByText(/Saved to .*birds.md/)).toBeVisible();
  expect(folder.read('birds.md')).toContain('The kingfisher.');

  await chat.send('And another');
  await model.request();
  const ended = once(app.process(), 'exit');
  app.process().kill('SIGKILL');
  await ended;
  model.forget();

  await reopen();
  await chat.button('Continue').click();
  await model.say('The heron.');
  await chat.endsWith('The heron.');

  await chooseSessionOption('Delete');
  await page.getByRole('button', { name: 'Delete session' }).click();
  await expect(chat.pane).toContainText('What shall we work on?');
  await page.keyboard.press('ControlOrMeta+K');
  await expect(page.getByRole('option')).toHaveText([/Name a fish/]);
});
