import { once } from 'node:events';
import { expectAccessible } from './support/accessibility';
import { conversationOf } from './support/conversation';
import { independentSteps } from './support/independent-steps';
import { promptText } from './support/model';
import { expect, test } from './support/test';

const chooseInMenu = (app, id: string) =>
  app.evaluate(({ Menu }, id) => Menu.getApplicationMenu().getMenuItemById(id).click(), id);

test('the palette and the menu reach panes, zoom and the editor', async ({ relevo, model }) => {
  const awkward = 'src/$(touch pwned) notes.txt';
  const folder = relevo.folder({ [awkward]: 'a', 'list.txt': 'a\nb\nc\nd\ne\nf\ng\n' });
  let { app, page, invoke, project } = await relevo.window(folder);
  const chat = conversationOf(page);
  async function chooseInPalette(typed: string, option: RegExp) {
    await page.getByRole('button', { name: 'Command palette' }).waitFor();
    await page.keyboard.press('ControlOrMeta+Shift+P');
    await page.getByRole('combobox', { name: 'Search commands' }).fill(typed);
    await expect(page.getByRole('option').first()).toHaveText(option);
    await expectAccessible(page);
    await page.keyboard.press('Enter');
  }

  await chooseInPalette('show chang', /^Show Changes/);
  await expect(page.getByRole('tab', { name: 'Changes' })).toHaveAttribute('aria-selected', 'true');
  await chooseInMenu(app, 'show_context');
  await expect(page.getByRole('tab', { name: 'Context' })).toHaveAttribute('aria-selected', 'true');
  const step = independentSteps();

  await step('a pane’s shortcut takes the keyboard along', async () => {
    await page.keyboard.press('ControlOrMeta+2');
    await expect(page.getByRole('tab', { name: 'Features' })).toBeFocused();
    await page.locator('.xterm textarea').waitFor({ state: 'attached' });
    await page.keyboard.press('ControlOrMeta+5');
    await expect(page.locator('.xterm textarea')).toBeFocused();
    await chooseInMenu(app, 'show_context');
  });

  await step('a file opens at its line, and its name stays text', async () => {
    const editorCommand = `cd "${folder.root}"; ls -l /dev/fd/ > files; printf '%s:%s' "$FILE" "$LINE" > opened`;
    await invoke('app.updateSettings', { changes: { editor: 'command', editorCommand } });
    const opened = () => folder.has('opened') && folder.read('opened');
    await chooseInPalette('notes:12', /notes.txt/);
    await expect.poll(opened).toBe(`${folder.root}/${awkward}:12`);
    expect(folder.read('files'), 'the editor holds none of Relevo’s files').not.toMatch(/ptmx|socket/);

    await invoke('permissions.setMode', { project, mode: 'edits' });
    await chat.send('Change f');
    await model.call('read_file', { path: 'list.txt' });
    await model.call('edit_file', { path: 'list.txt', old_text: 'f', new_text: 'F' });
    await model.say('Changed.');
    await chat.endsWith('Changed.');
    await chat.button('Open list.txt in your editor').last().click();
    await expect.poll(opened).toBe(`${folder.root}/list.txt:6`);

    await app.evaluate(({ app, shell }) => {
      app.getApplicationNameForProtocol = (url) => (url === 'zed://' ? 'Zed' : '');
      shell.openExternal = async (url) => void Object.assign(globalThis, { opened: url });
    });
    await invoke('app.updateSettings', { changes: { editor: 'auto' } });
    await invoke('app.openInEditor', { project, path: 'list.txt', line: 3 });
    expect(await app.evaluate(() => (globalThis as any).opened)).toMatch(
      /^zed:\/\/file\/.*my%20project\/list.txt:3$/,
    );
    await invoke('app.updateSettings', { changes: { editor: 'cursor' } });
    await expect(invoke('app.openInEditor', { project, path: 'list.txt' })).rejects.toThrow(
      'No Cursor was found',
    );
    await expect(invoke('app.openInEditor', { project, path: '../..' })).rejects.toThrow('outside');
  });

  await step('zoom is remembered', async () => {
    await page.keyboard.press('ControlOrMeta+=');
    await expect.poll(() => page.evaluate(() => devicePixelRatio)).toBeCloseTo(1.1);
    await app.close();
    ({ page } = await relevo.window(folder));
    await expect.poll(() => page.evaluate(() => devicePixelRatio)).toBeCloseTo(1.1);
  });
});

test('two projects work at once, each with its own approvals, and quitting warns', async ({
  relevo,
  model,
}) => {
  const [first, second] = ['first', 'second'].map((name) => relevo.folder({}, { name }));
  const { app, page } = await relevo.window(first);
  const chat = conversationOf(page);
  const button = (name: string) => page.getByRole('button', { name, exact: true });
  const write = (content: string) => ({
    calls: [{ name: 'run_command', input: { command: `echo ${content} > made.txt` } }],
  });

  await chat.send('Work in the first');
  await model.reply(write('one'));
  await expect(button('Allow')).toBeVisible();

  await test.step('"relevo FOLDER" reaches the running window', async () => {
    const { DISPLAY, XAUTHORITY } = process.env;
    expect((await relevo.command([second.root], { DISPLAY, XAUTHORITY }).exited).code).toBe(0);
    await button('Trust folder').click();
    await expect(button('second: switch project')).toContainText('first needs you');
    await expect(button('Allow')).toBeHidden();
  });

  await chat.send('Work in the second');
  expect(promptText(await model.reply(write('two')))).not.toContain('Work in the first');
  await button('Allow').click();
  await model.say('Second done.');
  await chat.endsWith('Second done.');
  expect([first.has('made.txt'), second.read('made.txt')]).toEqual([false, 'two\n']);

  await page.keyboard.press('ControlOrMeta+PageDown');
  await expect(chat.log).toContainText('Work in the first');
  await button('Allow').click();
  await model.request();
  expect(first.read('made.txt')).toBe('one\n');

  const answerWarning = (response: number) =>
    app.evaluate(({ dialog }, response) => {
      dialog.showMessageBox = (async (_window, { message }) => {
        Object.assign(globalThis, { message });
        return { response };
      }) as any;
    }, response);
  await answerWarning(0);
  await chooseInMenu(app, 'quit');
  await expect
    .poll(() => app.evaluate(() => (globalThis as any).message))
    .toBe('The agent is still working in first.');
  await expect(chat.button('Stop')).toBeVisible();
  await answerWarning(1);
  const ended = once(app.process(), 'exit');
  await chooseInMenu(app, 'quit').catch(() => {});
  expect(await ended).toEqual([0, null]);
});
