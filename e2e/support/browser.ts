// Browser steps in few words, and the page in the pane as a user works it.
import { type ElectronApplication, expect } from '@playwright/test';
import { conversationOf } from './conversation';
import type { Model } from './model';

/** A string names a button. */
const targetOf = (target: string | object) =>
  typeof target === 'string' ? { role: 'button', name: target } : target;

export const goto = (url: string) => ({ action: 'goto', url });
export const click = (target: string | object) => ({ action: 'click', target: targetOf(target) });
export const answer = (accept: boolean, more = {}) => ({ action: 'dialog', accept, ...more });
export const evaluate = (script: string) => ({ action: 'evaluate', script });
export const holds = (target: string | object, more: object) => ({
  action: 'expect',
  target: targetOf(target),
  ...more,
});
/** The page's `<output id=out>` has this text. */
export const shows = (text: string) => holds({ css: '#out' }, { text });
export const OUT = '<output id=out></output>';

/** `ok` and `fails` make one browser call each, and give its text. */
export function stepsOf(model: Model) {
  async function run(steps: object[], isError: boolean) {
    const result = await model.browser(...steps);
    expect(result.isError, result.text).toBe(isError);
    return result.text;
  }
  return { ok: (...steps: object[]) => run(steps, false), fails: (...steps: object[]) => run(steps, true) };
}

/** A window whose agent is in the middle of a turn, and may use local pages. */
export async function windowInTurn(
  relevo,
  { paceMs = 0, flags = [] as string[], folder = relevo.folder() } = {},
) {
  const window = await relevo.window(folder, { flags });
  await window.invoke('app.updateSettings', { changes: { browserPaceMs: paceMs } });
  await window.invoke('permissions.setMode', { project: window.project, mode: 'edits' });
  await conversationOf(window.page).send('Try the app.');
  return { ...window, view: viewOf(window.app) };
}

/** The native view in the pane. Its input comes the way that a real mouse's and keyboard's does. */
export function viewOf(app: ElectronApplication) {
  const inView = (script: string) =>
    app.evaluate(({ BrowserWindow }, body) => {
      const { contentView } = BrowserWindow.getAllWindows().find((one) => one.getTitle().includes('Relevo'))!;
      const views = (contentView.children as Electron.WebContentsView[]).filter((one) => one.webContents);
      const find = (scheme: string) => views.find((one) => one.webContents.getURL().startsWith(scheme));
      // oxlint-disable-next-line typescript/no-implied-eval -- the test's own code, on its way into the main process
      return new Function('view', 'pointer', `return ${body}`)(find('http'), find('data:'));
    }, script);
  const isShown = () => inView('view !== undefined');
  async function send(events: object[]) {
    await expect.poll(isShown).toBe(true);
    await inView(`${JSON.stringify(events)}.forEach((event) => view.webContents.sendInputEvent(event))`);
  }
  const run = (script: string) => inView(`view?.webContents.executeJavaScript(${JSON.stringify(script)})`);
  return {
    inView,
    isShown,
    run,
    async click(css: string) {
      const element = `document.querySelector(${JSON.stringify(css)})`;
      await expect.poll(() => run(`Boolean(${element})`)).toBe(true);
      const { x, y, width, height } = await run(`${element}.getBoundingClientRect().toJSON()`);
      const at = { x: Math.round(x + width / 2), y: Math.round(y + height / 2) };
      const press = { ...at, button: 'left', clickCount: 1 };
      await send([
        { type: 'mouseMove', ...at },
        { type: 'mouseDown', ...press },
        { type: 'mouseUp', ...press },
      ]);
    },
    pressWithModifier: (keyCode: string) =>
      send([{ type: 'keyDown', keyCode, modifiers: [process.platform === 'darwin' ? 'meta' : 'control'] }]),
    type: (text: string) => send(Array.from(text, (keyCode) => ({ type: 'char', keyCode }))),
  };
}
