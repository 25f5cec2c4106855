import fs from 'node:fs';
import path from 'node:path';
import { ROOT, runOrExit } from '../checkout.mjs';

const SOURCE_FOLDERS = ['electron', 'renderer', 'shared', 'resources'];
const SOURCE_FILES = ['package-lock.json', 'electron.vite.config.ts'];
/** The last file that a build writes. */
const BUILT = path.join(ROOT, 'out/renderer/index.html');

/** @param {string} folder */
function filesUnder(folder) {
  const names = fs.readdirSync(path.join(ROOT, folder), { recursive: true, encoding: 'utf8' });
  return names.map((name) => path.join(folder, name));
}

export function ensureBuild() {
  const builtAt = fs.statSync(BUILT, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const sources = [...SOURCE_FILES, ...SOURCE_FOLDERS.flatMap(filesUnder)];
  if (sources.every((file) => fs.statSync(path.join(ROOT, file)).mtimeMs < builtAt)) return;
  console.error('Building…');
  runOrExit('npm', ['run', '--global=false', '--silent', 'build']);
}
