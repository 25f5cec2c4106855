// What every script needs to know about this checkout and the Electron runtime in it.
import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import path from 'node:path';

export const ROOT = path.resolve(import.meta.dirname, '..');

const require = createRequire(import.meta.url);

/** @param {string} name */
export const packageFolder = (name) => path.dirname(require.resolve(`${name}/package.json`));

/** @returns {string} */
export const electronPath = () => /** @type {any} */ (require('electron'));

/** Present in a runtime that was taken from conda-forge, which has no working GL. */
export const fallbackMarker = () => path.join(packageFolder('electron'), 'dist', 'no-gl');

/**
 * Runs a program on this terminal, and ends the script with its status if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {Record<string, string>} [env]
 */
export function runOrExit(program, args, env = {}) {
  const { status, error } = spawnSync(program, args, {
    cwd: ROOT,
    stdio: 'inherit',
    env: { ...process.env, ...env },
    // npm is a batch file on Windows.
    shell: program === 'npm' && process.platform === 'win32',
  });
  if (error) console.error(`Could not run ${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}
