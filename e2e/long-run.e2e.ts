// A long run as the window shows it.
import fs from 'node:fs';
import path from 'node:path';
import { expectAccessible } from './support/accessibility';
import { viewOf } from './support/browser';
import { conversationOf } from './support/conversation';
import { ADDS, appFiles, COUNTER, passesIn } from './support/features';
import { newText } from './support/model';
import { photograph } from './support/photograph';
import { succeeds } from './support/results';
import { expect, test } from './support/test';

const feature = (description: string) => ({ category: 'functional', description, steps: ['Try it'] });

test('from a goal through the list, a pause and a restart to the morning report', async ({
  relevo,
  model,
}) => {
  const folder = relevo.folder({}, { git: false });
  let { app, page } = await relevo.window(folder);
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  const panel = () => page.getByRole('region', { name: 'Run' });
  const dialog = () => page.getByRole('dialog');
  model.others = () => ({ calls: [{ name: 'verdict', input: { approved: true, reason: 'It counts.' } }] });

  await test.step('the initializer writes a list, which waits for the user', async () => {
    await press('Build a whole app in a long run…');
    await dialog().getByLabel('What to build').fill('A counter');
    await dialog().getByLabel('Sessions').fill('2');
    await expectAccessible(page, 'run-new');
    await press('Start the run');
    expect(newText(await model.request())).toMatch(/first session[^]*A counter/);
    await model.calls([
      {
        name: 'add_features',
        input: { features: ['Add counts <b>up</b>', 'The count is mailed'].map(feature) },
      },
      ...Object.entries(appFiles(COUNTER)).map(([path, content]) => ({
        name: 'write_file',
        input: { path, content },
      })),
    ]);
    await model.say('Planned.');
    await press('See the list');
    await expect(page.getByRole('option')).toHaveCount(2);
    await photograph(page, 'run-review');
    expect(folder.git('log', '--format=%s')).toContain('Plan 2 features');
  });

  await test.step('a pause, a note and a restart lose nothing', async () => {
    await press('Start building');
    await model.request();
    await expect(page.getByRole('region', { name: 'Conversation' })).toContainText('2. Add counts');
    await photograph(page, 'run-running');
    await press('Pause');
    await expect(panel()).toContainText('You paused the run.');
    model.forget();
    await press('More for the run');
    await page.getByRole('menuitem', { name: 'Leave a note' }).click();
    await dialog().getByRole('textbox').fill('Count from zero.');
    await press('Leave the note');
    await press('Resume');
    expect(newText(await model.request())).toContain('Count from zero.');
    expect(
      await app.evaluate(({ powerSaveBlocker }) => [0, 1, 2].some((id) => powerSaveBlocker.isStarted(id))),
    ).toBe(true);

    await page.getByRole('tab', { name: 'Browser' }).click();
    const closed = app.waitForEvent('close');
    app.process().kill('SIGKILL');
    await closed;
    model.forget();
    ({ app, page } = await relevo.window(folder));
    await page.getByRole('tab', { name: 'Browser' }).click();
    await expect(conversationOf(page).pane).toContainText('Relevo closed during a long run.');
    await press('Resume');
    succeeds(await model.call('verify_feature', { feature: 1, steps: ADDS }), /reviewer approved/);
    await model.call('add_features', { features: [feature('Reset goes to zero')] });
    await model.say('Counted.');
    await expect(conversationOf(page).pane).toContainText('The limit of 2 sessions was reached.');
  });

  await test.step('the end is notified, and reported', async () => {
    await press('Resume…');
    await dialog().getByLabel('Sessions').fill('');
    await dialog().getByRole('button', { name: 'Resume' }).click();
    await model.call('park_feature', { feature: 2, reason: 'It needs a mail account.' });
    await app.evaluate(({ BrowserWindow, Notification }) => {
      BrowserWindow.prototype.isFocused = () => false;
      Notification.prototype.show = function () {
        Object.assign(globalThis, { notified: this.title });
        this.emit('failed', {}, 'The app is not signed.');
      };
    });
    await model.say('Parked.');
    await expect
      .poll(() => app.evaluate(() => (globalThis as any).notified))
      .toContain('Only parked features');
    await expect(page.getByText('The system refused a notification')).toBeVisible();
    await page.getByRole('tab', { name: 'Features' }).click();
    await expect(panel().getByRole('figure')).toContainText('1 of 2 pass');
    await expectAccessible(page, 'run-ended');

    await press('Report');
    const said = /mail account[^]*Proposed by the agent: Reset[^]*Add counts <b>up<\/b>[^]*Judged by a model/;
    await expect(dialog()).toContainText(said);
    await expectAccessible(page, 'run-report');
    const filePath = path.join(relevo.env.HOME!, 'report.html');
    await app.evaluate(
      ({ dialog }, filePath) => void (dialog.showSaveDialog = async () => ({ canceled: false, filePath })),
      filePath,
    );
    await press('Save as HTML…');
    await expect(page.getByText('Saved to')).toBeVisible();
    expect(fs.readFileSync(filePath, 'utf8')).toMatch(/src="data:image\/jpeg[^]*Add counts &lt;b&gt;up/);
    expect(passesIn(folder)).toEqual([true, false]);
  });
});

test('the sample needs no key, says that it is a recording, and catches a weak check and a regression', async ({
  relevo,
  model,
}) => {
  const env = { ANTHROPIC_API_KEY: undefined, TMPDIR: relevo.env.HOME };
  const { app, page, invoke } = await relevo.window(undefined, { env });
  await photograph(page, 'welcome');
  await invoke('app.updateSettings', { changes: { browserPaceMs: 0 } });
  await page.getByRole('button', { name: 'Watch a sample run' }).click();
  const conversation = conversationOf(page);
  await expect(conversation.pane).toContainText('replies are a recording');
  const lane = page.getByRole('navigation', { name: 'Checkouts' }).getByRole('button', { name: 'Lane 1' });
  await expect(lane).toHaveAttribute('aria-current', 'true', { timeout: 30_000 });
  await expect.poll(viewOf(app).isShown, { timeout: 60_000, intervals: [50] }).toBe(true);
  await photograph(page, 'sample-running');
  await expect(conversation.pane).toContainText('All 3 features are proven.', { timeout: 100_000 });
  await photograph(page, 'sample');
  await page.getByRole('button', { name: 'Open the app' }).click();
  await expect.poll(viewOf(app).isShown).toBe(true);
  await conversation.button('Report').click();
  await expect(page.getByRole('dialog')).toContainText('The replay caught 1 regression: Removing an item');
  await photograph(page, 'sample-report');
  await expect(page.getByRole('dialog')).not.toContainText(/partly proven/i);
  await page.keyboard.press('Escape');

  await page.keyboard.press('ControlOrMeta+K');
  await page.getByRole('option', { name: /An added item/ }).click();
  await expect(conversation.log).toContainText(
    /only partly proven\. It also passes with its actions left out[^]*This one expects “Tent”/,
  );
  await expect(conversation.log.getByText('only partly proven')).toHaveCount(1);
  await expectAccessible(page, 'sample-weak-check');
  expect(model.requests).toEqual([]);
});
