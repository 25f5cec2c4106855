// Builds this system's installers into dist/. The arguments are electron-builder's: --dir leaves the app unpacked.
import fs from 'node:fs';
import path from 'node:path';
import { fallbackMarker, packageFolder, runOrExit, runtimeFolder } from './checkout.mjs';

/** Where the official runtime could not be had for running, it cannot for packaging either. */
function ownRuntime() {
  if (!process.env.ELECTRON_OVERRIDE_DIST_PATH && !fs.existsSync(fallbackMarker())) return [];
  const folder = runtimeFolder();
  const version = fs.readFileSync(path.join(folder, 'version'), 'utf8').trim();
  return [`--config.electronDist=${folder}`, `--config.electronVersion=${version}`];
}

const builder = path.join(packageFolder('electron-builder'), 'cli.js');
runOrExit(process.execPath, [builder, '--publish=never', ...ownRuntime(), ...process.argv.slice(2)]);
