import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { locateProject } from '../electron/project/locate';
import { electronPath, ROOT } from '../scripts/checkout.mjs';
import { expectAccessible } from './support/accessibility';
import { click, passesIn, shows } from './support/features';
import { newText, promptText } from './support/model';
import { succeeds } from './support/results';
import { expect, test } from './support/test';

const KILLED = path.join(import.meta.dirname, 'fixtures/released-run/killed.tar.gz');
const ADOPT = `const [file, id, root] = process.argv.slice(1);
const database = new (require('better-sqlite3'))(file);
database.prepare('UPDATE sessions SET project = ?').run(id);
database.prepare('INSERT INTO projects VALUES (?, ?, 1, ?)').run(id, root, Date.now());
database.close();`;

test('a run that version 0.1.0 left half done shows on the welcome screen, and goes on', async ({
  relevo,
  model,
}) => {
  const { dataFolder } = relevo;
  const folder = relevo.folder({}, { git: false });
  const { id } = locateProject(folder.root);
  fs.mkdirSync(dataFolder);
  for (const [part, target] of Object.entries({ app: folder.root, data: dataFolder }))
    execFileSync('tar', ['-xzf', KILLED, '-C', target, '--strip-components=1', '--no-same-owner', part]);
  // A project is known by its path, which is another here than where the data was written.
  fs.renameSync(path.join(dataFolder, 'projects/ID'), path.join(dataFolder, 'projects', id));
  execFileSync(electronPath(), ['-e', ADOPT, path.join(dataFolder, 'relevo.db'), id, folder.root], {
    cwd: ROOT,
    env: { ELECTRON_RUN_AS_NODE: '1' },
  });

  const { page, invoke } = await relevo.window();
  await invoke('app.updateSettings', { changes: { browserPaceMs: 0, review: false } });
  const row = page.getByRole('button', { name: /^my project.*Run: interrupted/ });
  await expect(row).toBeVisible();
  await expectAccessible(page, 'welcome-interrupted');
  await row.click();
  await page.getByRole('button', { name: 'Resume' }).click();

  const resumed = await model.request();
  expect(promptText(resumed)).toMatch(/Session 2 of a long run[^]*>> index.html/);
  expect(newText(resumed)).toContain('The run was interrupted');
  // The project's path in the stored prompt was edited, so the service refuses its thinking, once.
  expect(model.rejected.splice(0)).toEqual([expect.stringContaining('different conversation')]);
  const resets = [click('Add'), click('Reset'), shows('#n', '0')];
  succeeds(await model.call('verify_feature', { feature: 2, steps: resets }));
  await model.say('It resets.');
  expect(newText(await model.request())).toMatch(/Session 3 of a long run[^]*2 of 3 features proven/);
  await model.command('sed -i.old s/Counter/Tally/ index.html; rm index.html.old');
  succeeds(await model.call('verify_feature', { feature: 3, steps: [shows('h1', 'Tally')] }));
  await model.say('It is renamed.');

  const status = async () => (await invoke('run.state', { project: id })).run.status;
  await expect.poll(status, { timeout: 60_000 }).toBe('done');
  expect(passesIn(folder)).toEqual([true, true, true]);
  expect(folder.git('log', '--format=%s')).toBe(
    'The heading says Tally\nReset goes to zero\nAdd counts up\nStart the project\n',
  );
  expect(folder.git('show', 'HEAD~:index.html')).toContain('Reset</button>');
  expect(folder.git('status', '--porcelain')).toBe(' M notes.md\n');
  expect(folder.read('notes.md')).toBe('Mine, and not committed\n');
  const { base, items } = await invoke('review.open', { project: id });
  expect([base.branch, items.map(({ features }) => features.length)]).toEqual(['main', [1, 1, 1]]);
});
