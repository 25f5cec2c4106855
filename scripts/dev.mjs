// Opens the window from source: the renderer reloads, and the main process restarts, on change.
import { runOrExit } from './checkout.mjs';
import { chromiumFlags } from './chromium-flags.mjs';

const electronVite = 'node_modules/electron-vite/bin/electron-vite.js';
runOrExit(process.execPath, [electronVite, 'dev', '--watch', '--', ...chromiumFlags({ headless: false })]);
