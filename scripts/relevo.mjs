#!/usr/bin/env node
// The `relevo` command: starts Electron on this package and stands in for it towards the terminal.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { electronPath, ROOT } from './checkout.mjs';
import { chromiumFlags } from './chromium-flags.mjs';

const HEADLESS_WORDS = /^(run|build|verify|export|mcp|demo|help|-h|--help|-V|--version)$/;

if (!fs.existsSync(path.join(ROOT, 'out/main/main.js'))) {
  console.error(`Relevo has not been built. Run "npm run setup" in ${ROOT}.`);
  process.exit(2);
}

const args = process.argv.slice(2);
const headless = HEADLESS_WORDS.test(args[0] ?? '');
if (!headless && process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
  console.error(
    'There is no display to open a window on. "relevo --help" lists the commands that need none.',
  );
  process.exit(2);
}

// After "--", Chromium takes nothing for a switch of its own, whatever a prompt begins with.
const electron = spawn(electronPath(), [...chromiumFlags({ headless }), ROOT, '--', ...args], {
  stdio: 'inherit',
  env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined },
});

for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
  process.on(signal, () => electron.kill(signal));
}
electron.on('error', (error) => {
  console.error(`Electron did not start: ${error.message}. Run "npm run setup" in ${ROOT}.`);
  process.exit(2);
});
electron.on('exit', (code, signal) => process.exit(signal ? 128 + os.constants.signals[signal] : code));
