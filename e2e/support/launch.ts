// Starts the real product: the `relevo` command, or the window.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { _electron, type ElectronApplication } from '@playwright/test';
import { electronPath, ROOT } from '../../scripts/checkout.mjs';
import { chromiumFlags } from '../../scripts/chromium-flags.mjs';
import { appOf } from './photograph';

export type Env = Record<string, string | undefined>;

const OF_THE_CHECKOUT = [process.execPath, path.join(ROOT, 'scripts/relevo.mjs')];

export function displayVariables(): Env {
  const { DISPLAY, XAUTHORITY, WAYLAND_DISPLAY, XDG_RUNTIME_DIR } = process.env;
  return { DISPLAY, XAUTHORITY, WAYLAND_DISPLAY, XDG_RUNTIME_DIR };
}

/** The command in a process group of its own, with no display. `signal` reaches the group, as a terminal's would. */
export function startCommand(args: string[], env: Env, [program, ...before] = OF_THE_CHECKOUT) {
  const child = spawn(program!, [...before, ...args], {
    env,
    detached: true,
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  let isRunning = true;
  const exited = once(child, 'close').then(([code]) => {
    isRunning = false;
    const lines = args.includes('--json') ? output.stdout.split('\n').slice(0, -1) : [];
    const events = lines.map((line) => JSON.parse(line));
    return { code: code as number | null, ...output, events, result: events.at(-1) };
  });
  const signal = (name: NodeJS.Signals) => isRunning && process.kill(-child.pid!, name);
  return { child, output, exited, signal };
}

/** The inspector breaks into running code, where its promise may be collected. So each call waits its turn. */
function evaluateBetweenTasks(app: ElectronApplication) {
  const evaluate = app.evaluate.bind(app);
  app.evaluate = (work, input?) => {
    const body = `return new Promise(setImmediate).then(() => (${String(work)})(electron, input))`;
    // oxlint-disable-next-line typescript/no-implied-eval -- the test's own code, on its way into the main process
    return evaluate(new Function('electron', 'input', body) as any, input);
  };
}

export async function startWindow(args: string[], env: Env, flags: string[] = []) {
  const withDisplay = Object.entries({ ...displayVariables(), ...env });
  const app = await _electron.launch({
    executablePath: electronPath(),
    // The basic store keeps tests away from the developer's own keyring.
    args: [
      ...chromiumFlags({ headless: false }),
      '--password-store=basic',
      '--use-mock-keychain',
      ...flags,
      ROOT,
      '--',
      ...args,
    ],
    env: Object.fromEntries(withDisplay.filter(([, value]) => value !== undefined)) as Record<string, string>,
    colorScheme: null,
  });
  evaluateBetweenTasks(app);
  // Without a listener, Playwright would dismiss the dialogs of the page under test.
  app.context().on('dialog', () => {});
  const page = await app.firstWindow();
  await page.waitForLoadState();
  appOf.set(page, app);
  return { app, page };
}
