import { expectAccessible } from './support/accessibility';
import { conversationOf } from './support/conversation';
import { newText } from './support/model';
import { expect, test } from './support/test';

const CART =
  'export function total(items) {\n  let sum = 0;\n  for (const item of items) sum += item.price;\n  return sum;\n}\n';

test('the user reviews, comments on, reverts and commits what the agent changed', async ({
  relevo,
  model,
}) => {
  const folder = relevo.folder({ 'src/cart.js': CART, 'notes.md': 'Notes\n' });
  folder.write('notes.md', 'Notes\nMy own idea\n');
  const { page, invoke, project } = await relevo.window(folder);
  await invoke('permissions.setMode', { project, mode: 'auto' });
  const pane = page.getByRole('region', { name: 'Changes', exact: true });
  const file = (name: string) => pane.getByRole('region', { name });
  const show = (name: string) => pane.getByRole('radio', { name }).click();
  const chat = conversationOf(page);

  await page.getByRole('tab', { name: 'Changes' }).click();
  await expect(file('notes.md')).toContainText('My own idea');

  await test.step("the session's changes appear as the agent makes them", async () => {
    await chat.send('Count quantities in the total.');
    await model.call('edit_file', {
      path: 'src/cart.js',
      old_text: 'item.price',
      new_text: 'item.price * item.count',
    });
    await expect(file('src/cart.js')).toContainText('item.price * item.count');
    await model.call('write_file', { path: '.env', content: 'TOKEN=abc\n' });
    await model.say('Done.');
    await expect(pane.getByRole('region')).toHaveCount(2);
  });

  await test.step('a comment on a line reaches the agent', async () => {
    await file('src/cart.js').getByRole('button', { name: 'Comment on line 3' }).click();
    await page.keyboard.type('The count may be missing.');
    await expectAccessible(page);
    await page.keyboard.press('Enter');
    await chat.send('See my comment.');
    expect(newText(await model.request())).toMatch(
      /line 3 of src\/cart\.js:\n>.*item\.count;\nThe count may be missing\./,
    );
    await model.command(`echo 'export const countOf = (item) => item.count ?? 1;' > src/count.js`);
    await model.say('Added a default.');
  });

  await test.step('each turn shows its own files', async () => {
    await show('Turn');
    await expect(pane.getByRole('region')).toHaveText([/count\.js/]);
    await pane.getByRole('combobox', { name: 'Turn' }).click();
    await page.getByRole('option', { name: '1. Count quantities' }).click();
    await expect(pane.getByRole('region')).toHaveText([/\.env/, /cart\.js/]);
  });

  await test.step('a revert can be undone, against a checkpoint and against the last commit', async () => {
    for (const [scope, name, reverted] of [
      ['Session', 'src/cart.js', CART],
      ['Uncommitted', 'notes.md', 'Notes\n'],
    ] as const) {
      const before = folder.read(name);
      await show(scope);
      await pane.getByRole('button', { name: `Revert ${name}` }).click();
      await expect(file(name)).toBeHidden();
      expect(folder.read(name)).toBe(reverted);
      await pane.getByRole('button', { name: 'Undo' }).click();
      await expect(file(name)).toBeVisible();
      expect(folder.read(name)).toBe(before);
    }
  });

  await test.step("a commit of the session leaves out secrets and the user's own change", async () => {
    await show('Session');
    await pane.getByRole('button', { name: 'Commit…' }).click();
    await expect(page.getByRole('dialog')).toContainText('.env may hold secrets');
    await page.getByLabel('Commit message').fill('Count <b>quantities</b> $(id)');
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Commit 2 files' }).click();
    await expect(page.getByRole('dialog')).toBeHidden();
    expect(folder.git('show', '--name-only', '--format=%s')).toBe(
      'Count <b>quantities</b> $(id)\n\nsrc/cart.js\nsrc/count.js\n',
    );
    expect(folder.git('status', '--porcelain')).toBe(' M notes.md\n?? .env\n');
  });

  await test.step('a rewind takes back what a command wrote, and leaves the commit', async () => {
    await chat.button('Rewind or fork from here').last().click();
    await page.getByRole('menuitem', { name: 'Rewind files only' }).click();
    await expect(page.getByRole('dialog')).toContainText(/count\.js\s*Changed while a command ran/);
    await page.getByRole('dialog').getByRole('button', { name: 'Rewind' }).click();
    await show('Uncommitted');
    await expect(file('src/count.js')).toContainText('Deleted');
    await expectAccessible(page);
    expect(folder.git('status', '--porcelain')).toBe(' M notes.md\n D src/count.js\n?? .env\n');
    await chat.button('Undo rewind').click();
    await expect(file('src/count.js')).toBeHidden();
  });

  await test.step('a rewind of the conversation leaves the files', async () => {
    await chat.button('Rewind or fork from here').last().click();
    await page.getByRole('menuitem', { name: 'Rewind conversation only' }).click();
    await expect(chat.log).not.toContainText('Added a default.');
    expect(folder.has('src/count.js')).toBe(true);
    await chat.button('Rewind or fork from here').click();
    await page.getByRole('menuitem', { name: 'Rewind conversation only' }).click();
    await expect(chat.pane).not.toContainText('Done.');
    await show('Session');
    await expect(pane.getByRole('region')).toHaveText([/\.env/, /cart\.js/, /count\.js/]);
  });

  await test.step('an edit from elsewhere shows by itself', async () => {
    folder.write('notes.md', 'From the terminal\n');
    await expect(file('notes.md')).toContainText('From the terminal');
  });

  await test.step('the history keeps it all, and brings back any version', async () => {
    await chat.button('History').click();
    const revert = pane.getByRole('article', { name: 'Reverted notes.md', exact: true });
    await expect(revert).toContainText('Undone');
    await revert.getByRole('button', { expanded: false }).click();
    await expect(revert).toContainText('My own idea');
    await expectAccessible(page);
    await revert.getByRole('button', { name: 'Restore notes.md' }).click();
    await page.getByRole('dialog').getByRole('button', { name: 'Restore' }).click();
    await expect.poll(() => folder.read('notes.md')).toBe('Notes\nMy own idea\n');
    await pane.getByRole('button', { name: 'Undo: Restored an earlier notes.md' }).click();
    await expect.poll(() => folder.read('notes.md')).toBe('From the terminal\n');
  });
});

test('a folder without git can be given a repository and a first commit', async ({ relevo }) => {
  const folder = relevo.folder({ 'index.html': '<h1>Hello</h1>\n' }, { git: false });
  const { page } = await relevo.window(folder);
  await page.getByRole('tab', { name: 'Changes' }).click();
  await expect(page.getByText('no git repository')).toBeVisible();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Create a repository' }).click();
  await page.getByRole('button', { name: 'Commit…' }).click();
  await page.getByLabel('Commit message').fill('Start');
  await page.getByRole('button', { name: 'Commit 1 file' }).click();
  await expect(page.getByRole('region', { name: 'Changes', exact: true })).toContainText(
    'Everything is committed',
  );
  expect(folder.git('log', '--format=%s')).toBe('Start\n');
});
