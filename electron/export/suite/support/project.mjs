// The project under test, as app.json describes it.
import fs from 'node:fs';
import path from 'node:path';

const SUITE = path.resolve(import.meta.dirname, '..');
const SECRET_PREFIX = 'RELEVO_SECRET_';

/** @type {{ root: string, start?: string, url?: string, ready?: string[], reset?: string, services?: string, ignore_errors?: string[], pages?: boolean, start_timeout_seconds?: number }} */
export const settings = JSON.parse(fs.readFileSync(path.join(SUITE, 'app.json'), 'utf8'));

export const root = path.resolve(SUITE, process.env.RELEVO_PROJECT ?? settings.root);

/** Every RELEVO_SECRET_NAME of the environment, under its own name. */
export const secrets = Object.fromEntries(
  Object.keys(process.env)
    .filter((name) => name.startsWith(SECRET_PREFIX))
    .map((name) => [name.replace(SECRET_PREFIX, ''), process.env[name] ?? '']),
);

/** @param {string} name */
export function secret(name) {
  const value = process.env[SECRET_PREFIX + name];
  if (value === undefined) throw new Error(`The secret ${name} has no value. Set ${SECRET_PREFIX}${name}.`);
  return value;
}
