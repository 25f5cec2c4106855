// Which commit broke a check, and whether the last commit alone passes.
import { expectAccessible } from './support/accessibility';
import { appFiles, briefly, click, COUNTER, featureFiles, shows } from './support/features';
import type { Folder } from './support/folder';
import { newText } from './support/model';
import { expect, test } from './support/test';

function commit(folder: Folder, subject: string, files: Record<string, string>) {
  for (const [name, text] of Object.entries(files)) folder.write(name, text);
  folder.git('add', '--all');
  folder.git('commit', '--quiet', `--message=${subject}`);
  return folder.git('rev-parse', 'HEAD').trim();
}

test('verify names the commit behind each regression, or says why it cannot', async ({ relevo }) => {
  const names = ['merged', 'edited', 'ignored', 'sound'];
  const list = names.map((name) => ({ description: name, check: `grep -q good ${name}.txt` }));
  const folder = relevo.folder({
    '.gitignore': 'ignored.txt\n',
    ...Object.fromEntries(names.map((name) => [`${name}.txt`, 'good\n'])),
    ...featureFiles(list, { pages: false }),
  });
  const verify = (...flags: string[]) => relevo.command(['verify', folder.root, '--json', ...flags]).exited;
  const failing = ({ events }) =>
    events.filter(({ type, status }) => type === 'feature' && status === 'failed');

  await test.step('--fresh sees neither ignored files nor uncommitted changes', async () => {
    folder.write('edited.txt', 'bad\n');
    expect(failing(await verify('--fresh'))).toMatchObject([{ description: 'ignored' }]);
  });

  folder.git('stash', '--quiet');
  folder.git('switch', '--quiet', '--create', 'side');
  commit(folder, 'Begin', { 'a.md': 'a' });
  const culprit = commit(folder, 'Tidy', { 'merged.txt': 'bad\n' });
  commit(folder, 'Finish', { 'b.md': 'b' });
  folder.git('switch', '--quiet', 'main');
  commit(folder, 'Meanwhile', { 'c.md': 'c' });
  folder.git('merge', '--quiet', '--no-edit', 'side');
  const head = commit(folder, 'Later', { 'd.md': 'd' });
  folder.git('stash', 'pop');
  folder.write('ignored.txt', 'bad\n');

  const bisected = await verify('--bisect');
  expect(failing(bisected).map(({ brokenBy }) => brokenBy)).toEqual([culprit, undefined, undefined]);
  expect(bisected.result.text).toMatch(
    /1: Broken by commit \w+: Tidy\s+.*2: Broken by changes that are not committed.*\s+.*3: .*what git does not hold/,
  );
  expect(folder.git('worktree', 'list', '--porcelain').match(/^HEAD .*/gm)).toEqual([`HEAD ${head}`]);
  expect(folder.git('status', '--porcelain')).toBe(' M edited.txt\n');
});

test('the window and a run name the commit, past one on which the app does not start', async ({
  relevo,
  model,
}) => {
  const check = [click('Add'), briefly(shows('#n', '1'))];
  const files = appFiles(COUNTER);
  const folder = relevo.folder({ ...files, ...featureFiles([{ description: 'Add counts up', check }]) });
  commit(folder, 'Half a change', { 'init.sh': 'exit 1\n' });
  commit(folder, 'The other half', { 'init.sh': files['init.sh'] });
  const breaking = { 'index.html': COUNTER.replace('++', '+=0') };
  const culprit = commit(folder, 'Count <b>down</b>', breaking).slice(0, 7);
  commit(folder, 'Write notes', { 'notes.md': 'Notes' });
  const named = `Broken by commit ${culprit}: Count <b>down</b>`;

  const build = relevo.command(['build', folder.root, '--mode', 'auto'], { RELEVO_HOME: relevo.env.HOME });
  expect(/What has changed.*\n((?:- .*\n)+)/.exec(newText(await model.request()))?.[1]).toBe(`- ${named}\n`);
  build.signal('SIGINT');
  await build.exited;

  const { page, invoke, project } = await relevo.window(folder);
  await invoke('features.replay', { project });
  await page.getByRole('tab', { name: 'Features' }).click();
  await page.getByRole('option', { name: 'Add counts up' }).click();
  await page.getByRole('button', { name: 'Find the commit' }).click();
  await expect(page.getByText(named)).toBeVisible({ timeout: 60_000 });
  await expectAccessible(page, 'feature-culprit');
});
