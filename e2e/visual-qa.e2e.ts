import { expectAccessible } from './support/accessibility';
import { conversationOf } from './support/conversation';
import { appFiles, briefly, click, COUNTER, featureFiles, passesIn, shows } from './support/features';
import { newText } from './support/model';
import { photograph } from './support/photograph';
import { fails, succeeds } from './support/results';
import { expect, test } from './support/test';

const styled = (colour: string) =>
  `<body style="background: ${colour}">${COUNTER}<p id=clock></p><script>clock.textContent = Math.random()</script>`;

test('a baseline is the user’s to accept, and the reviewer’s only provisionally', async ({
  relevo,
  model,
}) => {
  const folder = relevo.folder({
    ...appFiles(styled('white')),
    ...featureFiles([{ description: 'The page keeps its look' }]),
  });
  const baselines = () => folder.git('ls-files', '--others', '.relevo/baselines');
  const { page, invoke, project } = await relevo.window(folder);
  await invoke('permissions.setMode', { project, mode: 'auto' });
  model.others = () => ({
    calls: [{ name: 'verdict', input: { approved: true, reason: 'It looks right.' } }],
  });
  await conversationOf(page).send('Prove the look.');
  const steps = [
    shows('h1', 'Counter'),
    { action: 'match_screenshot', name: 'front', mask: [{ css: '#clock' }] },
  ];
  succeeds(await model.call('verify_feature', { feature: 1, steps }));
  expect(baselines()).toMatch(/front-.*provisional/);

  await page.getByRole('tab', { name: 'Features' }).click();
  await page.getByRole('button', { name: 'Compare' }).click();
  const picture = page.getByRole('region', { name: /Screenshot front/ });
  await expect(picture).toContainText('Provisional');
  await picture.getByRole('button', { name: 'Accept' }).click();
  await expect(picture).toBeHidden();
  expect(baselines()).not.toContain('provisional');

  await invoke('app.updateSettings', { changes: { review: false } });
  folder.write('index.html', styled('lightblue'));
  fails(await model.call('verify_feature', { feature: 1 }), /user/);
  await model.say('The look has changed.');
  expect(passesIn(folder)).toEqual([false]);
  await picture.getByRole('slider').fill('30');
  await expectAccessible(page, 'baseline-slider');
  await picture.getByRole('radio', { name: 'Difference' }).click();
  await expect(picture.getByRole('img')).toHaveJSProperty('naturalWidth', 1280);
  await picture.getByRole('button', { name: 'Accept' }).click();
  await expect.poll(() => passesIn(folder)).toEqual([true]);
});

test('QA shows only findings that replay, and one click files one', async ({ relevo, model }) => {
  const folder = relevo.folder(appFiles(`${COUNTER}<button>Reset</button>`));
  const { page } = await relevo.window(folder);
  const finding = (description: string, steps: object[]) => ({
    calls: [{ name: 'report_finding', input: { description, observed: 'Nothing happens.', steps } }],
  });
  const replies = [
    finding('Add counts up', [click('Add'), shows('#n', '1')]),
    finding('Reset goes back to zero', [click('Add'), click('Reset'), briefly(shows('#n', '0'))]),
    { text: 'I found one fault.' },
  ];
  model.others = () => replies.shift()!;

  await page.getByRole('tab', { name: 'Features' }).click();
  await photograph(page, 'features-empty');
  await page.getByRole('button', { name: 'QA this app' }).click();
  await expectAccessible(page, 'qa-start');
  await page.getByRole('button', { name: 'Start testing' }).click();
  await conversationOf(page).endsWith('I found one fault.');
  expect(model.requests.map(({ purpose }) => purpose)).toEqual(['review', 'review', 'review']);
  expect(model.requests.slice(1).map(newText)).toEqual([
    expect.stringContaining('Not recorded'),
    expect.stringContaining('Confirmed'),
  ]);

  await page.getByRole('tab', { name: 'Features' }).click();
  const findings = page.getByRole('list', { name: 'Findings' }).getByRole('listitem');
  await expect(findings).toHaveText([/Reset goes back to zero/]);
  await photograph(page, 'qa-findings');
  await findings.getByRole('button', { name: 'File as failing' }).click();
  await expect(page.getByRole('option')).toHaveText([/Reset goes back to zero.*Failing/]);
});
