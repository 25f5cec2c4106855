import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { IS_CHECKOUT, ROOT, runOrExit } from '../checkout.mjs';

const SOURCES = [
  'electron',
  'renderer',
  'shared',
  'resources',
  'electron.vite.config.ts',
  'tsconfig.json',
  'package.json',
];
const STAMP = path.join(ROOT, 'out/sources.sha256');
const CHECKED = path.join(ROOT, 'out/checked');

/**
 * @param {string} name
 * @returns {string[]}
 */
function filesOf(name) {
  if (!fs.statSync(path.join(ROOT, name)).isDirectory()) return [name];
  const entries = fs.readdirSync(path.join(ROOT, name)).filter((entry) => !/^\.|\.test\.tsx?$/.test(entry));
  return entries.sort().flatMap((entry) => filesOf(`${name}/${entry}`));
}

/** By content, since npm gives every file of a package the same time. */
function digestOfSources() {
  const hash = createHash('sha256');
  for (const file of SOURCES.flatMap(filesOf))
    hash.update(file).update(fs.readFileSync(path.join(ROOT, file)));
  return hash.digest('hex');
}

/** An installed package lacks the tools that build it, and has no use for them afterwards. */
function buildElsewhere() {
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'relevo-build-'));
  process.on('exit', () => fs.rmSync(cwd, { recursive: true, force: true }));
  for (const name of SOURCES) fs.cpSync(path.join(ROOT, name), path.join(cwd, name), { recursive: true });
  const quietly = ['--no-audit', '--no-fund', '--loglevel=error'];
  runOrExit('npm', ['install', '--include=dev', '--ignore-scripts', ...quietly], { cwd, toStderr: true });
  runOrExit('npm', ['run', '--silent', 'compile'], { cwd, toStderr: true });
  fs.cpSync(path.join(cwd, 'out'), path.join(ROOT, 'out'), { recursive: true });
  fs.rmSync(cwd, { recursive: true });
}

export function ensureBuild() {
  const digest = digestOfSources();
  if (fs.existsSync(STAMP) && fs.readFileSync(STAMP, 'utf8') === digest) return;
  console.error('Building…');
  fs.rmSync(path.join(ROOT, 'out'), { recursive: true, force: true });
  if (IS_CHECKOUT) runOrExit('npm', ['run', '--silent', 'compile']);
  else buildElsewhere();
  fs.writeFileSync(STAMP, digest);
}

/**
 * An installed package is completed at its first launch, and not by an install script: given any such script,
 * `npm install --global` from a git address runs a second global install, which wrecks the first.
 */
export function completeInstall() {
  if (IS_CHECKOUT || fs.existsSync(CHECKED)) return;
  try {
    fs.accessSync(ROOT, fs.constants.W_OK);
  } catch {
    console.error(`The first launch has to write to ${ROOT}. Run "relevo --version" once as its owner.`);
    process.exit(2);
  }
  ensureBuild();
  fs.writeFileSync(CHECKED, '');
}
