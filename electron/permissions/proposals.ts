// The narrowest rules that are still of use for the next call.
import path from 'node:path';
import type { Word } from './command-words';

/** Not `cat` or `grep`: with any arguments, they would read any of the user's files. */
const HARMLESS = new Set('cd du echo ls pwd sleep stat wc which'.split(' '));
const HAS_SUBCOMMANDS = new Set(
  'bun bundle cargo deno docker dotnet gh git go gradle kubectl make mvn npm npx pip pnpm poetry uv yarn'.split(
    ' ',
  ),
);
/** After these, it is the next word that says what will happen. */
const LEADS_ON = new Set(['run', 'exec', 'dlx', 'x', 'compose', 'pr', 'issue', 'repo', 'stash', 'remote']);

function quoted({ text }: Word): string {
  return text === '' ? "''" : text.replaceAll(/[^\p{L}\p{N}_@%+=:,./~^-]/gu, '\\$&');
}

export function commandPattern(words: Word[]): string {
  const texts = words.map(quoted);
  const [program = '', subcommand = ''] = texts;
  if (HARMLESS.has(program)) return `${program} *`;
  const length = LEADS_ON.has(subcommand) ? 3 : 2;
  const names = texts.slice(0, length).filter((text) => /^[a-z][\w:.-]*$/i.test(text));
  return HAS_SUBCOMMANDS.has(program) && names.length === length ? `${names.join(' ')} *` : texts.join(' ');
}

export function filePattern(file: string): string {
  return file.replaceAll(/[*?()[\]{}!+@|\\]/g, '\\$&');
}

/** The file's folder, unless that is the whole project. */
export function folderPattern(file: string): string {
  const folder = path.posix.dirname(file);
  return folder === '.' ? filePattern(file) : `${filePattern(folder)}/**`;
}
