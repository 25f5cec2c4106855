import type { Page } from '@playwright/test';
import { expectAccessible } from './support/accessibility';
import { conversationOf } from './support/conversation';
import { ADDS, appFiles, briefly, click, COUNTER, featureFiles, passesIn, shows } from './support/features';
import { photograph } from './support/photograph';
import { succeeds } from './support/results';
import { expect, test } from './support/test';

async function openPane(page: Page) {
  await page.getByRole('tab', { name: 'Features' }).click();
  const pane = page.getByRole('tabpanel', { name: 'Features' });
  const dialog = page.getByRole('dialog');
  return {
    pane,
    dialog,
    list: pane.getByRole('listbox', { name: 'Features' }),
    row: (name: string | RegExp) => pane.getByRole('option', { name }),
    press: (name: string, within = pane) => within.getByRole('button', { name, exact: true }).click(),
    choose: async (item: string) => {
      await pane.getByRole('button', { name: 'More', exact: true }).click();
      await page.getByRole('menuitem', { name: item }).click();
    },
  };
}

test('the pane shows each status, and a feature’s evidence, and replays it in sight', async ({
  relevo,
  model,
}) => {
  const folder = relevo.folder({
    ...appFiles(COUNTER),
    'mail.js': 'exports.send = process.env.RELEVO_CHECK ? () => {} : require("mailer").send;',
    ...featureFiles([
      { description: 'Add counts up', check: ADDS },
      { description: 'Reset asks first', steps: ['Press Reset', 'Agree', 'The count is zero'] },
      { description: 'The title names the owner', category: 'style', check: [briefly(shows('h1', 'Owner'))] },
      { description: 'The count is shared', passes: true },
      { description: 'The count is mailed' },
    ]),
  });
  const { page, invoke, project } = await relevo.window(folder);
  const { pane, dialog, row, press, choose } = await openPane(page);
  await press('Replay all');
  await expect(dialog).toContainText('will change this app’s data');
  await press('Replay', dialog);
  await expect(row(/title names/)).toContainText('Regressed');

  await invoke('permissions.setMode', { project, mode: 'auto' });
  model.others = () => ({
    calls: [{ name: 'verdict', input: { approved: true, reason: 'It asks, then resets.' } }],
  });
  await conversationOf(page).send('Build the reset.');
  const steps = [
    briefly({ action: 'expect', target: { text: 'Reset' }, visible: true }),
    click('Reset'),
    { action: 'dialog', accept: true, message: 'Sure?' },
    shows('#n', 'zero'),
  ];
  await model.call('verify_feature', { feature: 2, steps });
  folder.write(
    'index.html',
    `${COUNTER}\n<button onclick="if (confirm('Sure?')) n.textContent = 'zero'">Reset</button>`,
  );
  succeeds(await model.call('verify_feature', { feature: 2 }));
  await model.call('park_feature', { feature: 5, reason: 'It needs a mail account.' });
  await model.say('Built.');
  await expect(pane.getByRole('option')).toHaveText([/Proven/, /Proven/, /Regressed/, /Claimed/, /Parked/]);
  await expect(page.getByRole('button', { name: /2\/5 proven/ })).toBeVisible();
  await expectAccessible(page, 'features-list');

  await row(/Reset asks/).click();
  const detail = pane.getByRole('article');
  for (const text of [
    'Replayed',
    'Seen failing first',
    'Judged by a model',
    'It asks, then resets.',
    'Faked service',
    'mail.js',
    'Press Reset',
  ])
    await expect(detail).toContainText(text);
  await expect(detail.getByRole('figure').getByRole('img')).toHaveJSProperty('complete', true);
  await photograph(page, 'features-detail');
  await detail.getByRole('slider').fill('3');
  await expect(detail.getByRole('figure')).toContainText('Sure?');
  await detail.getByText('index.html').click();
  await expect(detail).toContainText("confirm('Sure?')");
  await expectAccessible(page, 'features-detail2');

  await press('Replay while I watch');
  await expect(page.getByRole('tab', { name: 'Browser' })).toHaveAttribute('aria-selected', 'true');
  await expect(page.getByLabel('Browser status')).toContainText(/Reset|Sure|zero/);
  await photograph(page, 'features-watch');
  await expect(page.getByText('The check passed.')).toBeVisible();
  await choose('Mark as failing');
  await press('Mark as failing', dialog);
  await expect(detail).toContainText('None yet');
  expect(passesIn(folder)).toEqual([true, false, false, true, false]);

  await press('Back to the list');
  await row(/title names/).click();
  await expect(detail.getByRole('alert')).toContainText('Its text is "Counter"');
  await photograph(page, 'features-regressed');
  await press('Back to the list');
  await row(/mailed/).click();
  await expect(detail).toContainText('It needs a mail account.');
  await photograph(page, 'features-parked');
  await press('Unpark');
  await expect(detail).not.toContainText('mail account');
});

test('the user edits a list of 2,000, here or in an editor, and settles what waits', async ({
  relevo,
  model,
}) => {
  const features = Array.from({ length: 2000 }, (_, index) => ({
    description: `Behaviour ${index + 1}`,
    owner: 'me',
  }));
  const folder = relevo.folder(featureFiles(features, { secrets: ['MAIL_KEY'] }));
  folder.write('feature_list.json', `// Mine\n${folder.read('feature_list.json')}`);
  const top = () =>
    folder
      .read('feature_list.json')
      .match(/(?<="description": ").*(?=")/g)!
      .slice(0, 2);
  const { page, invoke, project } = await relevo.window(folder);
  const { pane, dialog, list, row, press, choose } = await openPane(page);

  await list.press('End');
  await expect(row('Behaviour 2000')).toBeInViewport();
  expect(await pane.getByRole('option').count()).toBeLessThan(60);
  await list.press('Home');
  await list.press('Alt+ArrowDown');
  await expect.poll(top).toEqual(['Behaviour 2', 'Behaviour 1']);
  await expect(pane.getByRole('option').first()).toContainText('Behaviour 2');
  await row(/Behaviour 3 /).dragTo(row(/Behaviour 2 /));
  await expect.poll(top).toEqual(['Behaviour 3', 'Behaviour 2']);
  await photograph(page, 'features-long');

  await press('Add a feature');
  await dialog.getByLabel('Description').fill('Behaviour 7');
  await press('Add', dialog);
  await expect(dialog).toContainText('duplicate');
  await dialog.getByLabel('Description').fill('<b>Urgent</b>');
  await expectAccessible(page, 'features-add');
  await press('Add', dialog);
  await choose('Move to the top');
  await press('Edit');
  await dialog.getByLabel('Description').fill('<b>Very</b> urgent');
  await press('Save', dialog);
  await expect(pane.getByRole('heading', { level: 2 })).toHaveText('<b>Very</b> urgent');
  expect(top()).toEqual(['<b>Very</b> urgent', 'Behaviour 3']);
  await choose('Remove');
  await press('Remove', dialog);
  await pane.getByRole('searchbox').fill('our 1999');
  await expect(pane.getByRole('option')).toHaveCount(1);
  const edited = folder.read('feature_list.json');
  expect([edited.startsWith('// Mine'), edited.match(/"owner"/g)!.length, top()[0]]).toEqual([
    true,
    2000,
    'Behaviour 3',
  ]);

  folder.write('feature_list.json', '[\n{"description": oops}]');
  await expect(pane.getByRole('alert')).toContainText('feature_list.json:2');
  await photograph(page, 'features-fault');
  folder.write('feature_list.json', '[{"description": "From the editor"}]');
  await expect(row('From the editor')).toBeVisible();

  await press('Set secrets');
  await dialog.getByLabel('Value of MAIL_KEY').fill('quince-7731');
  await photograph(page, 'features-secrets');
  await dialog.getByLabel('Value of MAIL_KEY').press('Enter');
  await expect(dialog.getByRole('button', { name: 'Remove MAIL_KEY' })).toBeVisible();
  await expectAccessible(page);
  await press('Done', dialog);
  await expect(pane).not.toContainText('MAIL_KEY');

  // The user saves the list while a command of the agent's runs, so Relevo cannot tell whose change it is.
  await invoke('permissions.setMode', { project, mode: 'auto' });
  await conversationOf(page).send('Wait.');
  const waiting = model.command('touch begun; until [ -e go ]; do sleep 0.05; done; echo quince-7731', {
    wait_seconds: 60,
  });
  await expect.poll(() => folder.has('begun')).toBe(true);
  folder.write('feature_list.json', '[{"description": "Saved meanwhile"}]');
  folder.write('go', '');
  succeeds(await waiting, /\{\{env.MAIL_KEY\}\}[^]*undid a change/);
  await model.say('Waited.');
  await expect(row('From the editor')).toBeVisible();
  await press('See the change');
  await expect(dialog).toContainText('Saved meanwhile');
  await photograph(page, 'features-displaced');
  await press('It was mine: put it back', dialog);
  await expect(row('Saved meanwhile')).toBeVisible();
});
