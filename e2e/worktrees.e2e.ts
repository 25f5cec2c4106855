// Conversations with a worktree of their own, and lanes as the window shows them.
import { expectAccessible } from './support/accessibility';
import { run, startBuilder, verify } from './support/builder';
import { conversationOf } from './support/conversation';
import { featureFiles, passesIn } from './support/features';
import { succeeds } from './support/results';
import { expect, test } from './support/test';

const IN_WORKTREE = ['--mode', 'auto', '--worktree'];

test('run --worktree leaves a branch, goes on from it, and never touches the folder', async ({
  relevo,
  model,
}) => {
  const folder = relevo.folder({ 'a.txt': 'one\n', 'notes.md': 'Committed\n' });
  folder.write('notes.md', 'Mine\n');
  const first = relevo.run(folder, { prompt: 'Count to two', args: IN_WORKTREE });
  succeeds(await model.command('cat notes.md; echo two >> a.txt; echo Theirs > notes.md'), /Mine/);
  await model.say('Counted.');
  const { code, result, stderr } = await first.exited;
  expect([code, result.branch]).toEqual([0, 'relevo-work/count-to-two']);
  expect(stderr).toMatch(/Not committed: notes\.md[^]*is kept in /);
  expect(folder.git('show', `${result.branch}:a.txt`, `${result.branch}:notes.md`)).toBe(
    'one\ntwo\nCommitted\n',
  );

  const resume = (prompt: string) =>
    relevo.run(folder, { prompt, args: ['--mode', 'auto', '--resume', result.session] });
  const second = resume('And three');
  await model.command('echo three >> a.txt');
  await model.say('Counted on.');
  expect((await second.exited).result.branch).toBe(result.branch);
  expect(folder.git('log', '--format=%s', result.branch)).toBe(
    'And three\nCount to two\nStart the project\n',
  );
  expect([folder.read('a.txt'), folder.git('status', '--short', '--branch')]).toEqual([
    'one\n',
    '## main\n M notes.md\n',
  ]);

  await test.step('a branch that the user is on is never moved under them', async () => {
    const third = resume('And four');
    await model.command('echo four >> a.txt');
    folder.git('switch', '--quiet', result.branch);
    await model.say('Counted on.');
    const { branch } = (await third.exited).result;
    expect(folder.git('show', `${branch}:a.txt`)).toBe('one\ntwo\nthree\nfour\n');
    expect(folder.git('status', '--porcelain')).toBe(' M notes.md\n');
  });
  expect(folder.git('worktree', 'list').trim().split('\n')).toHaveLength(1);

  const refused = await relevo.run(relevo.folder({}, { git: false }), { args: IN_WORKTREE }).exited;
  expect([refused.code, refused.result.text]).toEqual([2, expect.stringContaining('Commit first')]);
});

test('two lanes and a conversation work at once, and an answer reaches its own feature', async ({
  relevo,
}) => {
  const names = ['red', 'blue', 'green'];
  const list = names.map((description) => ({ description }));
  const folder = relevo.folder({ 'title.txt': 'Old\n', ...featureFiles(list, { pages: false }) });
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  const answered: string[] = [];
  const model = await startBuilder(async ({ feature, told, step }) => {
    if (!feature) return step === 0 ? { calls: [run('echo New > title.txt')] } : { text: 'It is renamed.' };
    if (step > 0) return released.then(() => ({ text: `${feature} is dealt with.` }));
    const number = names.indexOf(feature) + 1;
    if (told.includes('Navy')) answered.push(feature);
    else if (feature === 'blue')
      return { calls: [{ name: 'park_feature', input: { feature: number, reason: 'Which <b>blue</b>?' } }] };
    return { calls: [run(`echo ${feature} | tee ${feature}.txt`), verify(number, `test -f ${feature}.txt`)] };
  });
  const { page, invoke } = await relevo.window(folder, { env: model.env });
  await invoke('app.updateSettings', { changes: { review: false } });
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  const conversation = conversationOf(page);
  const panel = page.getByRole('region', { name: 'Run' });

  await test.step('each lane has a row, and can be watched', async () => {
    await press('Build a whole app in a long run…');
    await page.getByRole('dialog').getByRole('radio', { name: '2' }).click();
    await press('Start the run');
    await page.getByRole('tab', { name: 'Features' }).click();
    await expect(panel.getByRole('listitem')).toHaveText([/Lane 1red.*\$/, /Lane 2blue.*\$/]);
    await expectAccessible(page, 'lanes');
    await press('Watch lane 2');
    await expect(conversation.log).toContainText('of a long run: blue');
    await page.getByRole('navigation', { name: 'Checkouts' }).getByRole('button', { name: 'Lane 1' }).click();
    await page.getByRole('tab', { name: 'Changes' }).click();
    await expect(page.getByRole('region', { name: 'Changes' })).toContainText('red.txt');
  });

  await test.step('a conversation has its own worktree meanwhile', async () => {
    await press('New session');
    await press('Work in a worktree');
    await conversation.send('Rename it');
    await conversation.endsWith('It is renamed.');
    await expect(conversation.pane).toContainText('Its work is on the branch relevo-work/rename-it.');
    await expect(page.getByRole('region', { name: 'Changes' })).toContainText('title.txt');
    await expectAccessible(page, 'worktree-session');
    expect(folder.read('title.txt')).toBe('Old\n');
    await conversation.button(/^Merge into relevo/).click();
    await expect(conversation.pane).toContainText('Your folder has its work.');
    await press('Remove the worktree');
    await expect(conversation.pane).toContainText('next message makes its worktree');
  });

  await test.step('the parked feature shows its question, and takes the answer', async () => {
    release();
    await page.getByRole('tab', { name: 'Features' }).click();
    await expect(panel).toContainText('2 of 3 features pass, and 1 parked', { timeout: 60_000 });
    await press('Answer…');
    await expect(page.getByRole('dialog')).toContainText('Which <b>blue</b>?');
    await page.getByLabel('Your answer').fill('Navy');
    await expectAccessible(page, 'parked-answer');
    await press('Answer and unpark');
    await panel.getByRole('button', { name: /^Resume/ }).click();
    await expect(panel).toContainText('All 3 features are proven.', { timeout: 60_000 });
  });
  model.close();
  expect([answered, passesIn(folder), model.rejected]).toEqual([['blue'], [true, true, true], []]);
  expect([folder.read('title.txt'), folder.git('status', '--porcelain')]).toEqual(['New\n', '']);
});
