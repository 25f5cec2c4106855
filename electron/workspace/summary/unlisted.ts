import fs from 'node:fs';
import path from 'node:path';

const MAX_NAMED = 20;
const NOT_WORTH_NAMING = new Set(['.git', '.relevo', '.DS_Store']);

/** The entries of the folder `under` of which `files` shows nothing. Unnamed, dependencies would look uninstalled. */
export function unlistedEntries(root: string, under: string, files: string[]): string[] {
  const prefix = under === '.' ? '' : `${under}/`;
  const listed = new Set(files.map((file) => file.slice(prefix.length).split('/', 1)[0]));
  return fs
    .readdirSync(path.resolve(root, under), { withFileTypes: true })
    .filter(
      (entry) => !listed.has(entry.name) && !NOT_WORTH_NAMING.has(entry.name) && !entry.isSymbolicLink(),
    )
    .map((entry) => `${prefix}${entry.name}${entry.isDirectory() ? '/' : ''}`)
    .sort();
}

/** A line to go under a listing. Empty when there is nothing to say. */
export function unlistedNote(entries: string[]): string {
  const more = entries.length > MAX_NAMED ? ` and ${entries.length - MAX_NAMED} more` : '';
  return entries.length > 0 ? `\nIgnored or empty: ${entries.slice(0, MAX_NAMED).join(', ')}${more}` : '';
}
