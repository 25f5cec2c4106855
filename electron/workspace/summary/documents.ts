// The texts that a project offers an agent: instructions, the README and the manifest's scripts.
import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import { confine, type Folders, foldersAbove, pathWithin } from '../files/confinement';
import { decodeText, readBytes } from '../files/content';
import { repositoryRootOf } from '../git/git-facts';

export interface Document {
  path: string;
  text: string;
}

const INSTRUCTION_NAMES = ['AGENTS.md', 'CLAUDE.md'];
const MAX_DOCUMENT_BYTES = 4 * 1024 ** 2;
const MAX_INSTRUCTION_CHARS = 24_000;
const MAX_README_CHARS = 1500;
const MAX_SCRIPTS = 30;
const MAX_SCRIPT_CHARS = 120;

export function cutTo(text: string, maxChars: number, ending = '…'): string {
  return text.length > maxChars ? text.slice(0, maxChars).toWellFormed() + ending : text;
}

/** Empty unless the file is readable and would need no approval: a cloned README may be a link to the user's keys. */
function readDocument(folders: Folders, file: string): string {
  if (!fs.existsSync(path.join(folders.root, file))) return '';
  try {
    const resolved = confine(folders, file, 'read');
    const bytes = resolved.secret ? undefined : readBytes(resolved, MAX_DOCUMENT_BYTES);
    return bytes ? textOf(bytes) : '';
  } catch {
    return '';
  }
}

function textOf(bytes: Buffer): string {
  if (bytes.includes(0)) return '[This file is not UTF-8 text; it may be saved as UTF-16. Tell the user.]';
  return decodeText(bytes).replaceAll('\r\n', '\n').trim();
}

function asInstructions(file: string, text: string): Document {
  return { path: file, text: cutTo(text, MAX_INSTRUCTION_CHARS, '\n[Cut short: the file goes on.]') };
}

/** One of the two names is often a link to the other, or a copy of it. */
function instructionsIn(folders: Folders, folder: string): Document[] {
  return INSTRUCTION_NAMES.map((name) => path.posix.join(folder, name))
    .map((file) => asInstructions(file, readDocument(folders, file)))
    .filter(({ text }, index, all) => text && all.findIndex((other) => other.text === text) === index);
}

/** In a subfolder of a monorepo, the instructions of the folders above it, from the repository's root down. */
function inheritedInstructions(folders: Folders): Document[] {
  const repository = repositoryRootOf(folders.root);
  if (!repository || repository === folders.root) return [];
  return ['.', ...foldersAbove(pathWithin(repository, folders.root) ?? '')]
    .flatMap((folder) => instructionsIn({ ...folders, root: repository }, folder))
    .map((document) => ({ ...document, path: path.join(repository, document.path) }));
}

/** The instructions that hold everywhere in the project, the most general first. */
export function standingInstructions(folders: Folders): Document[] {
  const { dataFolder } = folders;
  const global = INSTRUCTION_NAMES.filter((name) => fs.existsSync(path.join(dataFolder, name))).map((name) =>
    asInstructions(`the user's global ${name}`, textOf(fs.readFileSync(path.join(dataFolder, name)))),
  );
  return [
    ...global.filter(({ text }) => text),
    ...inheritedInstructions(folders),
    ...instructionsIn(folders, '.'),
  ];
}

export function instructionsAbove(folders: Folders, relative: string): Document[] {
  // A dependency's instructions are for those who work on it.
  if (relative.split('/').includes('node_modules')) return [];
  return foldersAbove(relative).flatMap((folder) => instructionsIn(folders, folder));
}

export function readmeExcerpt(folders: Folders, files: string[]): Document | undefined {
  const file = files.find((name) => /^readme(\.(md|markdown|rst|txt))?$/i.test(name));
  if (!file) return undefined;
  const withoutBadges = readDocument(folders, file).replaceAll(/^\[?!\[.*\n/gm, '');
  return withoutBadges ? { path: file, text: cutTo(withoutBadges, MAX_README_CHARS) } : undefined;
}

function jsonScripts(text: string): string[] {
  const manifest = parse(text) as { scripts?: object; tasks?: object } | null | undefined;
  return Object.entries(manifest?.scripts ?? manifest?.tasks ?? {}).map(
    ([name, command]) => `${name}: ${typeof command === 'string' ? command : JSON.stringify(command)}`,
  );
}

function makeTargets(text: string): string[] {
  return [...new Set(text.match(/^[a-z][\w-]*(?= *:(?!=))/gim))];
}

function tomlScripts(text: string): string[] {
  const tables = text.split(/^(?=\[)/m).filter((table) => /^\[[\w.-]*\b(scripts|tasks)\]/.test(table));
  return tables.flatMap((table) => table.match(/^[\w"-]+ *=.*/gm) ?? []);
}

const SCRIPT_READERS = {
  'package.json': jsonScripts,
  'deno.json': jsonScripts,
  'composer.json': jsonScripts,
  'pyproject.toml': tomlScripts,
  Makefile: makeTargets,
  justfile: makeTargets,
};

export function manifestScripts(folders: Folders): Document[] {
  return Object.entries(SCRIPT_READERS).flatMap(([file, read]) => {
    const scripts = read(readDocument(folders, file)).slice(0, MAX_SCRIPTS);
    const text = scripts.map((script) => cutTo(script, MAX_SCRIPT_CHARS)).join('\n');
    return text ? [{ path: file, text }] : [];
  });
}
