// Runs a Node script, under Xvfb where there is no display.
import { runOrExit } from './checkout.mjs';

const args = process.argv.slice(2);
if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
  runOrExit('xvfb-run', [
    '--auto-servernum',
    '--server-args=-screen 0 1920x1200x24',
    process.execPath,
    ...args,
  ]);
} else {
  runOrExit(process.execPath, args);
}
