// Faults are planted in a copy, and each that no check notices is named at its line.
import fs from 'node:fs';
import path from 'node:path';
import { expectAccessible } from './support/accessibility';
import { appFiles, briefly, click, featureFiles, shows } from './support/features';
import { newText } from './support/model';
import { succeeds } from './support/results';
import { expect, test } from './support/test';

const SCRIPT = 'up.onclick = () => {\n  n.textContent++;\n  localStorage.setItem("n", n.textContent);\n};\n';
const CHECK = [click('Up'), briefly(shows('#n', '6'))];

function counter() {
  const files = appFiles('<p id=n>5</p><button id=up>Up</button>');
  const server = files['server.cjs'].replace(
    "readFileSync('index.html')",
    "$& + '<script>' + fs.readFileSync('app.js') + '</script>'",
  );
  return { ...files, 'server.cjs': server, 'app.js': '' };
}

test('the terminal and the window give the score, and one click asks for a stronger check', async ({
  relevo,
  model,
}) => {
  const folder = relevo.folder(counter());
  for (const [name, text] of Object.entries({
    'app.js': SCRIPT,
    ...featureFiles([{ description: 'Up counts up', check: CHECK }]),
  }))
    folder.write(name, text);
  folder.git('add', '--all');
  folder.git('commit', '--quiet', '--message=Count');

  const { code, events, result } = await relevo.command([
    'challenge',
    folder.root,
    '--since',
    'HEAD~',
    '--json',
  ]).exited;
  expect([code, result.faults]).toEqual([0, { caught: 1, total: 2 }]);
  expect(events.filter(({ type }) => type === 'survivor')).toMatchObject([
    { file: 'app.js', line: 3, kind: 'swallow', feature: 'Up counts up' },
  ]);
  expect([
    folder.git('status', '--porcelain'),
    folder.git('worktree', 'list').trim().split('\n').length,
  ]).toEqual(['', 1]);
  expect(await relevo.command(['challenge', folder.root, '--since', 'nowhere']).exited).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no commit called nowhere'),
  });

  folder.write('app.js', `// It counts.\n${SCRIPT}`);
  const { page } = await relevo.window(folder);
  await page.getByRole('tab', { name: 'Features' }).click();
  await page.getByRole('button', { name: 'Challenge the checks' }).click();
  const dialog = page.getByRole('dialog');
  await expect(dialog).toContainText(/Up counts upcaught 1 of 2app.js:4/);
  await dialog.getByRole('button', { name: 'Plant faults' }).dblclick();
  await expect(dialog).toContainText(/Tried [1-9]/, { timeout: 60_000 });
  await expectAccessible(page, 'challenge');
  await dialog.getByRole('button', { name: 'Stop' }).click();
  await expect(dialog).toContainText('more were not tried');
  await expect(dialog, 'a short round hides nothing').toContainText('app.js:4');
  await expect(dialog).not.toContainText('already running');
  await dialog.getByRole('button', { name: 'Plant faults' }).click();
  await expect(dialog.getByRole('button', { name: 'Stop' })).toBeVisible();
  // One of these faults leaves the server running with no answer.
  await expect(dialog.getByRole('button', { name: 'Plant faults' })).toBeVisible({ timeout: 90_000 });
  await dialog.getByRole('button', { name: 'Strengthen the check for app.js:4' }).click();
  expect(newText(await model.request())).toMatch(/app.js:4[^]*localStorage[^]*feature 1, "Up counts up"/);
});

test('a run plants faults while it waits for the model, and its report has the score', async ({
  relevo,
  model,
}) => {
  const folder = relevo.folder({
    ...counter(),
    ...featureFiles([{ description: 'Up counts up' }, { description: 'It chimes' }]),
  });
  const report = path.join(relevo.dataFolder, 'report.html');
  const build = relevo.command(['build', folder.root, '--mode', 'auto', '--no-review', '--report', report]);
  await model.command(`cat > app.js <<'END'\n${SCRIPT}END`);
  succeeds(await model.call('verify_feature', { feature: 1, steps: CHECK }));
  await model.say('It counts.');

  const isScored = () =>
    fs
      .readdirSync(path.join(relevo.dataFolder, 'projects'))
      .some((id) => fs.existsSync(path.join(relevo.dataFolder, 'projects', id, 'proof/scores.json')));
  await expect.poll(isScored, { timeout: 60_000 }).toBe(true);
  await model.call('park_feature', { feature: 2, reason: 'Which sound?' });
  await model.say('Parked.');
  await build.exited;
  expect(fs.readFileSync(report, 'utf8')).toMatch(
    /Planted faults caught<\/dt><dd>1 of 2.*no check noticed.*app.js/s,
  );
});
