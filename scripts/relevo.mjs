#!/usr/bin/env node
// The `relevo` command: starts Electron on this package and stands in for it towards the terminal.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { electronPath, IS_CHECKOUT, ROOT } from './checkout.mjs';
import { BUILD_RESTARTS, chromiumFlags, HEADLESS_WORDS, NO_DISPLAY } from './chromium-flags.mjs';
import { completeInstall } from './setup/build.mjs';
import { ensureRuntimeOrExit } from './setup/runtime.mjs';

const CRASH_SIGNALS = ['SIGSEGV', 'SIGABRT', 'SIGBUS', 'SIGILL', 'SIGTRAP', 'SIGFPE'];
const FIRST_WINDOWS_EXCEPTION = 0x80000000;
const fix = IS_CHECKOUT ? `Run "npm run setup" in ${ROOT}.` : 'Install Relevo again.';

completeInstall();
ensureRuntimeOrExit();
if (!fs.existsSync(path.join(ROOT, 'out/main/main.js'))) {
  console.error(`Relevo has not been built. ${fix}`);
  process.exit(2);
}

const args = process.argv.slice(2);
const headless = HEADLESS_WORDS.includes(args[0] ?? '');
if (!headless && process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
  console.error(NO_DISPLAY);
  process.exit(2);
}

/** @type {import('node:child_process').ChildProcess} */
let electron;
let isStopping = false;
// Every command starts once more, to name the step and to end the processes that were left. Only a build goes on.
let restartsLeft = args[0] === 'build' ? BUILD_RESTARTS : Number(headless);

/** @param {boolean} hasCrashed */
function start(hasCrashed) {
  // After "--", Chromium takes nothing for a switch of its own, whatever a prompt begins with.
  electron = spawn(electronPath(), [...chromiumFlags({ headless }), ROOT, '--', ...args], {
    stdio: 'inherit',
    env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined, RELEVO_CRASHED: hasCrashed ? '1' : undefined },
  });
  electron.on('error', (error) => {
    console.error(`Electron did not start: ${error.message}. ${fix}`);
    process.exit(2);
  });
  electron.on('exit', (code, signal) => {
    const isCrash = signal ? CRASH_SIGNALS.includes(signal) : (code ?? 0) >= FIRST_WINDOWS_EXCEPTION;
    if (isCrash) console.error(`Relevo crashed: Electron ended with ${signal ?? `0x${code?.toString(16)}`}.`);
    else if (signal && !isStopping) console.error(`Relevo was killed with ${signal}.`);
    if (isCrash && !isStopping && restartsLeft-- > 0) start(true);
    else process.exit(signal ? 128 + os.constants.signals[signal] : code);
  });
}

for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
  process.on(signal, () => {
    isStopping = true;
    // On Windows the console tells Electron itself, and `kill` would leave it no time to end its processes.
    if (process.platform !== 'win32') electron.kill(signal);
  });
}
start(false);
