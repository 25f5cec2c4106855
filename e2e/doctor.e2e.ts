import { expectAccessible } from './support/accessibility';
import { expect, test } from './support/test';

const listsModels = (_request, response) =>
  response
    .setHeader('content-type', 'application/json')
    .end(JSON.stringify({ data: [{ id: 'claude-opus-5-6' }, { id: 'claude-haiku-5-5' }] }));

test('relevo doctor tries each part, and names what is missing', async ({ relevo }) => {
  const ANTHROPIC_BASE_URL = await relevo.site(listsModels);
  const ready = await relevo.command(['doctor'], { ANTHROPIC_BASE_URL }).exited;
  expect([ready.code, ready.stderr]).toEqual([0, '']);
  expect(ready.stdout).toMatch(
    /^ok +Runtime +Relevo .* Electron \d[\s\S]*^ok +Git +Version \d[\s\S]*^ok +Commands .*bash \d/m,
  );
  expect(ready.stdout).toMatch(/^ok +claude-opus-5-6 +Anthropic serves/m);

  const bare = await relevo.command(['doctor', '--json'], {
    PATH: relevo.folder({}, { git: false }).root,
    ANTHROPIC_API_KEY: undefined,
  }).exited;
  const findings = Object.fromEntries(
    bare.events.map(({ name, status, text }) => [name, `${status}: ${text}`]),
  );
  expect(bare.code).toBe(1);
  expect(findings).toMatchObject({
    Git: expect.stringMatching(/^failed: git is not installed/),
    Sandbox: expect.stringMatching(/^warning: There is no sandbox/),
    'claude-opus-5-6': expect.stringMatching(/^failed: .*key/),
  });
});

test('the Help menu runs the same checks', async ({ relevo }) => {
  const { app, page } = await relevo.window(undefined, { env: { ANTHROPIC_API_KEY: undefined } });
  await expect(page.getByRole('button', { name: /open.*folder/i }).first()).toBeVisible();
  await app.evaluate(({ Menu }) => {
    const help = Menu.getApplicationMenu()!.items.find(({ role }) => role === 'help')!;
    help.submenu!.items.find(({ label }) => label.startsWith('Check'))!.click();
  });
  await expect(page.getByRole('dialog')).toContainText(/GitOKVersion[\s\S]*claude-opus-5-6Failed.*key/);
  await expectAccessible(page);
  await page.screenshot({ path: '/tmp/travel-doctor.png' });
});
