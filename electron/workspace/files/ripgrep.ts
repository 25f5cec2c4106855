import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { unpacked } from '../../support/unpacked';
import { repositoryRootOf } from '../git/git-facts';
import { DEPENDENCY_FOLDERS } from './dependency-folders';

export interface Hit {
  path: string;
  line: number;
  text: string;
}

/** ripgrep gives base64 for what is not UTF-8. */
type Data = { text: string } | { bytes: string };
type Message =
  | { type: 'match'; data: { path: Data; lines: Data; line_number: number; submatches: { start: number }[] } }
  | { type: 'begin' | 'end' | 'summary' };

const MAX_HIT_BYTES = 300;
const MAX_SECRET_DEPTH = 6;
const WALK = ['--hidden', ...['.git', ...DEPENDENCY_FOLDERS].map((name) => `--glob=!${name}`)];

async function ripgrep<Value>(
  root: string,
  args: string[],
  read: (output: Readable) => Promise<Value>,
  signal?: AbortSignal,
): Promise<Value> {
  if (!fs.existsSync(root)) throw new Error(`The project's folder, ${root}, is gone.`);
  const { rgPath } = await import('@vscode/ripgrep');
  const flags = ['--no-config', '--no-messages', '--path-separator=/'];
  const child = spawn(unpacked(rgPath), [...flags, ...args], {
    cwd: root,
    signal,
    stdio: ['ignore', 'pipe', 'pipe'],
    windowsHide: true,
  });
  const ended = new Promise((resolve, reject) => child.on('exit', resolve).on('error', reject));
  const value = read(child.stdout).finally(() => child.stdout.destroy());
  const [result, complaint, exitCode] = await Promise.all([value, text(child.stderr), ended]);
  if (exitCode === 2 && /regex|pattern/i.test(complaint)) {
    throw new Error(
      `${complaint.replace(/^rg: /, '').trim()}\nEscape special characters with a backslash. A match cannot span lines.`,
    );
  }
  return result;
}

async function readPaths(output: Readable): Promise<string[]> {
  const paths = (await text(output)).split('\0').slice(0, -1);
  return paths.map((file) => (file.startsWith('./') ? file.slice(2) : file)).sort();
}

/** Outside a repository the project's own ignore files still count, and those of the folders above it do not. */
function ignoreFlags(root: string): string[] {
  const repository = repositoryRootOf(root);
  // A repository of dotfiles in the home folder usually ignores everything else.
  if (repository === root || (repository && repository !== os.homedir())) return [];
  const own = fs.existsSync(path.join(root, '.gitignore')) ? ['--ignore-file=.gitignore'] : [];
  return ['--no-require-git', '--no-ignore-parent', ...own];
}

function patternFlags(pattern: string): string[] {
  return ['--crlf', '--engine=auto', `--regexp=${pattern}`];
}

/** The files under `place` that are not ignored, sorted. With a pattern, only those in which it occurs. */
export function listUnignored(
  root: string,
  place: string,
  pattern?: string,
  signal?: AbortSignal,
): Promise<string[]> {
  const what = pattern === undefined ? ['--files'] : ['--files-with-matches', ...patternFlags(pattern)];
  const ignoring = path.isAbsolute(place) ? ['--no-ignore'] : ignoreFlags(root);
  return ripgrep(root, [...what, '--null', ...WALK, ...ignoring, '--', asOperand(place)], readPaths, signal);
}

export function listIgnoredToo(root: string): Promise<string[]> {
  return ripgrep(
    root,
    ['--files', '--null', '--no-ignore', `--max-depth=${MAX_SECRET_DEPTH}`, ...WALK],
    readPaths,
  );
}

/** To ripgrep a bare dash means standard input. */
function asOperand(file: string): string {
  return file === '-' ? './-' : file;
}

function bytesOf(data: Data): Buffer {
  return 'text' in data ? Buffer.from(data.text) : Buffer.from(data.bytes, 'base64');
}

/** The part of a long line that holds the match. */
function excerpt(line: Buffer, matchAt: number): string {
  const start = line.length > MAX_HIT_BYTES ? Math.max(0, matchAt - MAX_HIT_BYTES / 3) : 0;
  const end = start + MAX_HIT_BYTES;
  return `${start > 0 ? '…' : ''}${line.toString('utf8', start, end).trimEnd()}${end < line.length ? '…' : ''}`;
}

/** Not node:readline, which also ends a line at the Unicode separators that JSON leaves unescaped. */
async function* linesOf(output: Readable): AsyncGenerator<string> {
  let unfinished = '';
  for await (const chunk of output.setEncoding('utf8') as AsyncIterable<string>) {
    const lines = chunk.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    yield* lines;
  }
}

/** The first `limit` matching lines of these files, in their order. */
export async function findHits(
  root: string,
  files: string[],
  pattern: string,
  limit: number,
  signal: AbortSignal,
): Promise<Hit[]> {
  if (files.length === 0) return [];
  async function readHits(output: Readable): Promise<Hit[]> {
    const hits: Hit[] = [];
    for await (const line of linesOf(output)) {
      const message = JSON.parse(line) as Message;
      if (message.type !== 'match') continue;
      const { path: file, lines, line_number, submatches } = message.data;
      hits.push({
        path: bytesOf(file).toString(),
        line: line_number,
        text: excerpt(bytesOf(lines), submatches[0]?.start ?? 0),
      });
      if (hits.length === limit) break;
    }
    return hits;
  }
  const args = ['--json', '--threads=1', `--max-count=${limit}`, ...patternFlags(pattern)];
  return ripgrep(root, [...args, '--', ...files.slice(0, limit).map(asOperand)], readHits, signal);
}
