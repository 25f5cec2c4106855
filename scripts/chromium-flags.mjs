import fs from 'node:fs';
import { fallbackMarker } from './checkout.mjs';

/**
 * Switches that Chromium reads before any of Relevo's code runs.
 * @param {{ headless: boolean }} options
 */
export function chromiumFlags({ headless }) {
  // Level 3 keeps Chromium's D-Bus and GPU complaints off the user's terminal.
  const flags = ['--log-level=3'];
  if (process.getuid?.() === 0) flags.push('--no-sandbox');
  if (headless || fs.existsSync(fallbackMarker())) flags.push('--disable-gpu');
  if (headless && process.platform === 'linux') flags.push('--ozone-platform=headless');
  return flags;
}
