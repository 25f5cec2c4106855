// The browser pane, which the user and the agent both drive.
import { imageSize } from 'image-size';
import { expectAccessible } from './support/accessibility';
import { catchMenus, click, evaluate, goto, MOD, OUT, shows, stepsOf, windowInTurn } from './support/browser';
import { conversationOf } from './support/conversation';
import { independentSteps } from './support/independent-steps';
import { newText } from './support/model';
import { photograph } from './support/photograph';
import { fails } from './support/results';
import { expect, test } from './support/test';

const screenshot = { action: 'screenshot' };

test('the user answers each kind of dialog, and the agent hears who did', async ({ relevo, model }) => {
  const site = await relevo.site({
    '/': `<h1>Notes</h1>${OUT}<button onclick="alert('<b>Saved</b>'); out.value = 'seen'">Save</button>
      <button onclick="out.value = confirm('Delete it?') ? 'deleted' : 'kept'">Delete</button>
      <button onclick="out.value = prompt('New name?', 'old')">Rename</button>
      <button onclick="onbeforeunload = (event) => event.preventDefault()">Edit</button><a href=/next>Away</a>`,
    '/next': '<h1>Next</h1>',
  });
  const { app, page } = await windowInTurn(relevo);
  const listeners = await app.evaluate(({ webContents }) =>
    webContents.getAllWebContents()[0]!.listenerCount('-run-dialog'),
  );
  expect(listeners, 'Electron’s private listener, which page-dialogs.ts replaces').toBe(1);
  const { ok } = stepsOf(model);
  const card = page.getByRole('alertdialog');
  async function answerWith(name: string, photo?: string) {
    await expect(card).toBeVisible();
    if (photo) await photograph(page, photo);
    await card.getByRole('button', { name }).click();
    await expect(card).toBeHidden();
  }

  await ok(goto(site), click('Save'));
  await expect(card).toContainText('<b>Saved</b>');
  await conversationOf(page).box.fill('The rest of the window still works.');
  await answerWith('OK', 'dialog-alert');
  expect(await ok(shows('seen'))).toMatch(/alert .* by the user/);

  await ok(click('Delete'));
  await answerWith('Cancel', 'dialog-confirm');
  expect(await ok(shows('kept'), click('Rename'))).toContain('dismissed by the user');
  await card.getByLabel('Reply').fill('mine');
  await expectAccessible(page);
  await answerWith('OK', 'dialog-prompt');

  await ok(shows('mine'), click('Edit'), click({ text: 'Away' }));
  await answerWith('Stay', 'dialog-leave');
  await ok(shows('mine'), click({ text: 'Away' }));
  await answerWith('Leave');
  await expect(page.getByLabel('Address')).toHaveValue(`${site}/next`);
});

test('the user watches, takes over, picks an element and sends an error', async ({ relevo, model }) => {
  const site = await relevo.site({
    '/': `<h1>Sign in</h1>${OUT}<label>Name <input id=who></label><label>Password <input id=pass type=password></label>
      <button id=go style="color: green" onclick="out.value = 'Hello ' + who.value; console.error('No avatar')">Go</button>
      <a id=help href="/" target=_blank>Help</a>`,
  });
  const { page, view } = await windowInTurn(relevo, { paceMs: 400 });
  const { ok, fails: refused } = stepsOf(model);
  const status = page.getByLabel('Browser status');
  const conversation = conversationOf(page);
  const step = independentSteps();

  await step('the pointer and the caption stay out of the page, and the keyboard with the user', async () => {
    await ok(goto(site));
    const html = await view.run('document.documentElement.outerHTML');
    await conversation.box.focus();
    const hovered = ok({ action: 'hover', target: { text: 'Go' } }, { action: 'reload' });
    await expect(status).toContainText('Hover');
    await expect.poll(() => view.inView('pointer !== undefined')).toBe(true);
    expect(await view.run('document.documentElement.outerHTML')).toBe(html);
    await hovered;
    await expect(conversation.box).toBeFocused();
  });

  await step(
    'touching the page cancels the waiting steps, and the agent is told all but the password',
    async () => {
      await view.click('#who');
      await view.type('Ana');
      await view.click('#pass');
      await view.type('quince-7731');
      const waiting = refused(click('Go'));
      await expect(status).toContainText('The agent is waiting');
      await photograph(page, 'browser-taken-over');
      expect(await view.run('out.value')).toBe('');
      await page.getByRole('button', { name: 'Hand back' }).click();
      const told = await waiting;
      expect(told).toMatch(/did not run[^]*the user did this[^]*Name.*Ana[^]*Password/);
      expect(await view.run('out.value')).toBe('');
      await ok(click('Go'), shows('Hello Ana'));
      expect(told).not.toContain('quince');
      await model.say('Signed in.');
      await conversation.endsWith('Signed in.');
      await expect(conversation.log.getByText('You took over')).toHaveCount(1);
      await photograph(page, 'browser-handed-back');
    },
  );

  await step(
    'a picked element, a console error and the user’s own steps go with the next message',
    async () => {
      await view.click('#who');
      await view.type('n');
      await page.getByRole('button', { name: 'Pick an element' }).click();
      await expect(status).toContainText('Click an element');
      await view.click('#go');
      await expect(conversation.pane.getByRole('button', { name: /^Remove/ })).toHaveCount(1);
      await page.getByRole('tab', { name: /Console/ }).click();
      await page.getByRole('button', { name: 'Send to agent' }).click();
      await expect(conversation.pane.getByRole('button', { name: /^Remove/ })).toHaveCount(2);
      await expectAccessible(page, 'browser-picked');
      await conversation.send('Make this blue.');
      const request = await model.request();
      expect(newText(request)).toMatch(
        /"role":"button"[^]*<button id="go"[^]*rgb\(0, 128, 0\)[^]*No avatar[^]*Fill textbox "Name" with "Anan"/,
      );
      expect(request.body.messages.at(-1).content.map(({ type }) => type)).toContain('image');
    },
  );

  await step('an error from before a reload is marked as old', async () => {
    await view.run(`console.error('Connection lost')`);
    await expect(page.getByText('Connection lost')).toBeVisible();
    expect(await ok({ action: 'reload' })).toMatch(/^On the page before: .*Connection lost/m);
  });

  await step('sizes, colours and tabs', async () => {
    for (const item of ['Phone', 'Dark']) {
      await page.getByRole('button', { name: 'Size and colours' }).click();
      await page.getByRole('menuitemcheckbox', { name: item }).click();
    }
    const look = `[innerWidth, matchMedia('(prefers-color-scheme: dark)').matches, navigator.maxTouchPoints > 0, /Android.*Mobile/.test(navigator.userAgent)]`;
    await expect.poll(() => view.run(look)).toEqual([390, true, true, true]);
    expect(await ok(click({ text: 'Help' }))).toContain('A new tab opened');
    await expect(page.getByRole('button', { name: /^Close/ })).toHaveCount(2);
    await photograph(page, 'browser-phone-tabs');
  });
});

test('pictures are current and acceptable, however the window and the page are', async ({
  relevo,
  model,
}) => {
  const other = await relevo.site({ '/': '<body style="background: teal; height: 9000px"><h1>Tall</h1>' });
  const site = await relevo.site({ '/': '<body style="background: gold"><h1>First</h1>' });
  const { app, page, invoke, project } = await windowInTurn(relevo, {
    flags: ['--force-device-scale-factor=2'],
  });
  const first = await model.browser(goto(site), screenshot);

  await page.getByRole('tab', { name: 'Context' }).click();
  await app.evaluate(({ BrowserWindow }) => {
    // With no window manager nothing can be minimised, and a hidden window is the harder case.
    for (const window of BrowserWindow.getAllWindows()) if (window.isVisible()) window.hide();
  });
  const hidden = await model.browser(goto(other.replace('127.0.0.1', 'localhost')), screenshot);
  expect([hidden.isError, hidden.images.length]).toEqual([false, 1]);
  expect(hidden.images[0]!.data).not.toBe(first.images[0]!.data);

  // A view that has stopped drawing is woken.
  await app.evaluate(({ webContents }) =>
    webContents
      .getAllWebContents()
      .find((contents) => contents.getURL().includes('localhost'))!
      .debugger.sendCommand('Page.stopScreencast'),
  );

  // The stand-in rejects a request with many pictures if any is too large.
  const tall = { ...screenshot, full_page: true };
  const { text, images } = await model.browser(tall, tall, tall, tall);
  expect(text).toContain('Only the last 12 of 16');
  const many = await model.browser(tall, ...Array(25).fill(screenshot));
  expect(many.text).toContain('Only the last 12 of 29');
  images.push(...many.images);
  const sides = images
    .map(({ data }) => imageSize(Buffer.from(data, 'base64')))
    .flatMap(({ width, height }) => [width, height]);
  expect(images).toHaveLength(24);
  expect(Math.max(...sides)).toBeLessThanOrEqual(2000);
  await invoke('permissions.setMode', { project, mode: 'auto' });
  await model.command(`printf '\\x89PNG\\r\\n\\x1a\\nbroken' > broken.png`);
  fails(await model.call('read_file', { path: 'broken.png' }), /image|picture/i);
});

test('an outside origin asks once, however it is reached, and a deny rule holds', async ({
  relevo,
  model,
}) => {
  const site = await relevo.site(({ url, headers }, response) => {
    const location = `http://shop.test:${headers.host!.split(':')[1]}/`;
    if (url === '/away') response.writeHead(302, { location }).end();
    else
      response
        .setHeader('content-type', 'text/html')
        .end(`${OUT}<button onclick="out.value++">More</button>`);
  });
  const flags = ['--host-resolver-rules=MAP *.test 127.0.0.1', '--no-proxy-server'];
  const { page, invoke, project } = await windowInTurn(relevo, { flags });
  const { ok, fails: refused } = stepsOf(model);
  const card = page.getByRole('region', { name: 'Actions' }).getByRole('article');

  const redirected = ok(goto(`${site}/away`));
  await expect(card).toContainText('shop.test');
  await card.getByRole('button', { name: /^Allow/ }).click();
  await redirected;
  for (let call = 0; call < 4; call++) await ok(...Array(10).fill(click('More')));
  await ok(shows('40'));

  const shop = site.replace('127.0.0.1', 'shop.test');
  await invoke('permissions.addRule', { project, effect: 'deny', text: `browser(${shop})` });
  expect(await refused(click('More'))).toContain('forbids');
  expect(await refused(goto(`${site}/away`))).toContain('forbids');
});

test('keys, the right-click menu and leaving a page work as in Chrome', async ({ relevo, model }) => {
  const arrivals: string[] = [];
  const site = await relevo.site(async (request, response) => {
    let body = '';
    for await (const chunk of request) body += chunk;
    arrivals.push(`${request.url} ${body} from ${request.headers.referer?.split('/').at(-1)}`);
    response.setHeader('content-type', 'text/html')
      .end(`<link rel=icon href="data:,"><title>Draft</title><h1>Page</h1>
      <a href=/next>Next</a><button onclick="onbeforeunload = (event) => event.preventDefault()">Edit</button>
      <form method=post action=/save><input name=title value=Hi><button name=intent value=publish>Publish</button></form>`);
  });
  const { app, page, view } = await windowInTurn(relevo);
  const { ok } = stepsOf(model);
  const address = page.getByLabel('Address');
  const leave = { action: 'dialog', accept: true };

  await ok(goto(`${site}/draft`), click('Edit'), click('Publish'), leave);
  await ok(click('Edit'), click({ text: 'Next' }), leave);
  await ok({ action: 'press', key: 'F5' }, { action: 'press', key: 'Control+j' });
  expect(arrivals.splice(0).slice(1)).toEqual([
    '/save title=Hi&intent=publish from draft',
    '/next  from save',
  ]);
  await expect(
    page.getByRole('tablist', { name: 'Bottom panes' }),
    'the agent’s keys stay in the page',
  ).toBeVisible();

  await ok(goto('/one'), goto('/two'));
  for (const keys of [['F5'], ['r', MOD]] as const) {
    await view.click('h1');
    await view.run('window.isOld = true');
    await view.press(keys[0], ...keys.slice(1));
    await expect.poll(() => view.run('window.isOld')).toBeUndefined();
  }
  await view.click('h1');
  await view.press('Left', 'alt');
  await expect(address).toHaveValue(`${site}/one`);
  await view.click('h1');
  await view.press('l', MOD, 'shift');
  await expect(address).toBeFocused();

  const menu = await catchMenus(app);
  await view.click('a', 'Next', { button: 'right' });
  await expect.poll(menu.labels).toEqual(expect.arrayContaining(['Copy Link Address', 'Reload', 'Inspect']));
  await menu.choose('Open Link in New Tab');
  await expect(address).toHaveValue(`${site}/next`);
  await view.click('button', 'Edit');
  await expect.poll(() => view.run('Boolean(onbeforeunload)')).toBe(true);
  const close = page.getByRole('button', { name: 'Close Draft' });
  for (const [choice, left] of [
    ['Stay', 2],
    ['Leave', 0],
  ] as const) {
    await close.last().click();
    await page.getByRole('alertdialog').getByRole('button', { name: choice }).click();
    await expect(page.getByRole('alertdialog')).toBeHidden();
    await expect(close).toHaveCount(left);
  }
});

test('cookies outlast a restart, until the user clears them', async ({ relevo, model }) => {
  const site = await relevo.site({ '/': '<h1>Shop</h1>' });
  const folder = relevo.folder();
  const first = await windowInTurn(relevo, { folder });
  await model.browser(goto(site), evaluate('document.cookie = "user=ana"'));
  await model.say('Signed in.');
  await conversationOf(first.page).endsWith('Signed in.');
  await first.app.close();

  const { page } = await windowInTurn(relevo, { folder });
  const { ok } = stepsOf(model);
  expect(await ok(goto(site), evaluate('document.cookie'))).toContain('user=ana');
  await page.getByRole('button', { name: 'More browser actions' }).click();
  await page.getByRole('menuitem', { name: 'Clear cookies' }).click();
  await expect(page.getByText('Cleared this project')).toBeVisible();
  expect(await ok(evaluate('document.cookie'))).not.toContain('ana');
});
