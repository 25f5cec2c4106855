import { expectAccessible } from './support/accessibility';
import { conversationOf } from './support/conversation';
import { ADDS, appFiles, briefly, click, COUNTER, featureFiles, passesIn, shows } from './support/features';
import { newText } from './support/model';
import { fails, succeeds } from './support/results';
import { expect, test } from './support/test';

/** An app that has never met Relevo. */
function existingApp(html = COUNTER) {
  const { 'init.sh': _script, ...files } = appFiles(html);
  return {
    ...files,
    'package.json': JSON.stringify({ scripts: { dev: 'node server.cjs', test: 'node --test' } }),
    'page.test.cjs': `require('node:test').test('the page has its title', () =>
      require('assert').match(require('fs').readFileSync('index.html', 'utf8'), /Counter/));`,
  };
}

test('verify starts an app by its dev script, and a list under "features" is written in place', async ({
  relevo,
  model,
}) => {
  const list =
    '{\n  "project": "Counter",\n  "features": [\n    {"title": "Adds", "passes": false}\n  ]\n}\n';
  const folder = relevo.folder({
    ...existingApp(),
    ...featureFiles([{ description: 'Adds', check: ADDS }]),
    'feature_list.json': list,
  });
  const { code, stderr } = await relevo.command(['verify', folder.root]).exited;
  expect([code, stderr]).toEqual([0, expect.stringContaining('`npm run dev`, found in package.json')]);

  const run = relevo.run(folder);
  succeeds(await model.call('configure_app', {}), /running at http[^]*`npm test`[^]*found in package.json/);
  succeeds(await model.call('verify_feature', { feature: 1 }));
  await model.say('Done.');
  await run.exited;
  expect(folder.read('feature_list.json')).toBe(list.replace('false', 'true'));
  expect(folder.has('.relevo/project.json')).toBe(false);
});

test('a proof in a conversation writes nothing, outlasts a restart, and is kept with one click', async ({
  relevo,
  model,
}) => {
  const folder = relevo.folder(existingApp());
  const run = relevo.run(folder);
  const description = 'Add counts up';
  fails(await model.call('prove', { description, steps: [click('Add')] }), /asserts nothing/);
  fails(
    await model.call('prove', { description, steps: [click('Add'), briefly(shows('#n', '2'))] }),
    /FAILS/,
  );
  succeeds(await model.call('prove', { description, steps: ADDS }), /passes/);
  succeeds(await model.call('prove', { description: 'It has a title', steps: [shows('h1', 'Counter')] }));
  await model.say('Both work.');
  await run.exited;
  expect([folder.git('status', '--porcelain', '--ignored'), folder.has('.relevo')]).toEqual(['', false]);

  const { page } = await relevo.window(folder);
  await page.getByRole('button', { name: 'Dismiss' }).click();
  const title = page.getByRole('article', { name: 'Proof: It has a title' });
  await expect(title.getByRole('figure', { name: 'Filmstrip' }).getByRole('img')).toBeVisible();
  await expectAccessible(page, 'proof');
  expect(folder.has('.relevo')).toBe(false);
  await title.getByRole('button', { name: 'Keep as a feature' }).click();
  await expect(title.getByRole('button', { name: 'Show the feature' })).toBeVisible();
  await expect.poll(() => passesIn(folder)).toEqual([true]);
  expect(JSON.parse(folder.read('.relevo/project.json'))).toEqual({ version: 1, start: 'npm run dev' });

  // The other proof is of code that has since broken, so keeping it replays it.
  folder.write('index.html', `${COUNTER}<script>throw new Error('broken')</script>`);
  const adds = page.getByRole('article', { name: `Proof: ${description}` });
  await adds.getByRole('button', { name: 'Keep as a feature' }).click();
  await adds.getByRole('button', { name: 'Show the feature' }).click();
  await expect(page.getByRole('tabpanel', { name: 'Features' })).toContainText('Uncaught exception');
  expect(passesIn(folder)).toEqual([true, false]);
});

test('the offer is accepted, the app is covered, and a turn that breaks its tests fails', async ({
  relevo,
  model,
}) => {
  const folder = relevo.folder({
    ...existingApp(
      `${COUNTER}<button>Reset</button><p id=v></p><button onclick="fetch('/count').then(r => r.text()).then(t => v.textContent = 'visit ' + t + '.')">Visit</button>`,
    ),
    '.relevo/project.json': '\uFEFF{\r\n  // Ours\r\n  "version": 1\r\n}\r\n',
  });
  const { page, invoke, project } = await relevo.window(folder, { trust: false });
  const offer = page.getByRole('form', { name: 'Commands that Relevo found' });
  await expect(invoke('setup.answer', { project, suite: 'npm test' })).rejects.toThrow(/Trust/);
  await page.getByRole('button', { name: 'Trust folder' }).click();
  await expect(offer.getByLabel('Start command, from package.json')).toHaveValue('npm run dev');
  await expect(offer.getByLabel('Test command')).toHaveValue('npm test');
  await page.getByRole('tab', { name: 'Features' }).click();
  await expectAccessible(page, 'offer');
  expect(folder.git('status', '--porcelain')).toBe('');
  await offer.getByLabel('Test command').fill('node --test');
  await offer.getByRole('button', { name: 'Use and cover this app' }).click();

  const reset = [click('Add'), click('Reset'), briefly(shows('#n', '0'))];
  const calls = [
    { name: 'write_file', input: { path: 'index.html', content: '' } },
    { name: 'cover_feature', input: { description: 'Add counts up', steps: ADDS } },
    { name: 'cover_feature', input: { description: 'Reset resets', steps: reset } },
    {
      name: 'cover_feature',
      input: {
        description: 'First visit',
        steps: [click('Visit'), { ...shows('#v', 'visit 1.'), timeout_seconds: 2 }],
      },
    },
    { name: 'save_flow', input: { name: 'setup', steps: [click('Add')] } },
    {
      name: 'report_finding',
      input: { description: 'Reset resets', observed: 'It stays at 1.', steps: reset },
    },
  ];
  const heard: string[] = [];
  model.others = (request) => {
    const call = calls[heard.push(newText(request)) - 1];
    return call ? { calls: [call] } : { text: 'Covered one feature. Reset does not work.' };
  };
  const dialog = page.getByRole('dialog', { name: 'Cover this app' });
  await expect(dialog).toBeVisible();
  await expectAccessible(page, 'cover');
  await dialog.getByRole('button', { name: 'Start covering' }).click();
  const conversation = conversationOf(page);
  await expect(conversation.log).toContainText('Covered one feature', { timeout: 60_000 });
  expect(heard.slice(1)).toEqual(
    [/write_file/, /Added as proven/, /Not added/, /passed once/, /could change checks/, /Confirmed/].map(
      (pattern) => expect.stringMatching(pattern),
    ),
  );
  expect([passesIn(folder), folder.git('diff', '--name-only')]).toEqual([[true], '.relevo/project.json\n']);
  expect(folder.read('.relevo/project.json')).toMatch(/^\uFEFF\{\r\n {2}\/\/ Ours[^]*"suite": "node --test"/);

  await page.getByRole('tab', { name: 'Features' }).click();
  const pane = page.getByRole('tabpanel', { name: 'Features' });
  await expect(pane.getByRole('list', { name: 'Findings' })).toContainText('Reset resets');
  await pane.getByRole('button', { name: 'Run tests' }).click();
  await expect(pane).toContainText('Tests passed');

  await invoke('permissions.setMode', { project, mode: 'edits' });
  await conversation.button(/New session/).click();
  await conversation.send('Rename the page.');
  const content = `require('node:test').test('is new', () => { throw 1; });`;
  await model.call('write_file', { path: 'extra.test.cjs', content });
  await model.say('Done.');
  await expect(page.getByText('before this work and after it')).toBeVisible();
  await expectAccessible(page, 'suite-approval');
  await page.getByRole('button', { name: 'Allow', exact: true }).click();
  for (const reply of ['Really.', 'Truly.']) await model.say(reply);
  await conversation.endsWith('The turn failed');
  await conversation.button('Try again').click();
  for (const reply of ['It is fine.', 'Still fine.', 'Fine for good.']) await model.say(reply);
  await expect(conversation.log).toContainText(/Fine for good.*The turn failed/s);
  await expect(pane).toContainText('1 test failed');
  await expectAccessible(page, 'suite-failed');
  await pane.getByRole('button', { name: 'Output' }).click();
  await expect(page.getByRole('list', { name: 'Failed tests' })).toHaveText('extra.test.cjs › is new');
  await expectAccessible(page, 'suite-output');
  await page.keyboard.press('Escape');
  await pane.getByRole('button', { name: 'Edit the start and test commands' }).click();
  await page.getByLabel('Test command', { exact: true }).fill('');
  await expectAccessible(page, 'commands');
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(pane.getByRole('button', { name: 'Run tests' })).toBeHidden();
});
