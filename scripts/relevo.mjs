#!/usr/bin/env node
// The `relevo` command: starts Electron on this package and stands in for it towards the terminal.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { electronPath, IS_CHECKOUT, ROOT } from './checkout.mjs';
import { chromiumFlags, HEADLESS_WORDS, NO_DISPLAY } from './chromium-flags.mjs';
import { completeInstall } from './setup/build.mjs';
import { ensureRuntimeOrExit } from './setup/runtime.mjs';

const mend = IS_CHECKOUT ? `Run "npm run setup" in ${ROOT}.` : 'Install Relevo again.';

completeInstall();
ensureRuntimeOrExit();
if (!fs.existsSync(path.join(ROOT, 'out/main/main.js'))) {
  console.error(`Relevo has not been built. ${mend}`);
  process.exit(2);
}

const args = process.argv.slice(2);
const headless = HEADLESS_WORDS.includes(args[0] ?? '');
if (!headless && process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
  console.error(NO_DISPLAY);
  process.exit(2);
}

// After "--", Chromium takes nothing for a switch of its own, whatever a prompt begins with.
const electron = spawn(electronPath(), [...chromiumFlags({ headless }), ROOT, '--', ...args], {
  stdio: 'inherit',
  env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined },
});

for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
  // On Windows the console tells Electron itself, and `kill` would leave it no time to end its processes.
  process.on(signal, () => process.platform !== 'win32' && electron.kill(signal));
}
electron.on('error', (error) => {
  console.error(`Electron did not start: ${error.message}. ${mend}`);
  process.exit(2);
});
electron.on('exit', (code, signal) => process.exit(signal ? 128 + os.constants.signals[signal] : code));
