import fs from 'node:fs';
import path from 'node:path';
import { type Git, splitNul } from './safe-git';

export interface Commit {
  id: string;
  subject: string;
}

export interface Head {
  /** Missing on a detached head. */
  branch?: string;
  /** Missing before the first commit. */
  commit?: string;
}

export interface StatusEntry {
  /** The two letters of `git status --short`. */
  code: string;
  path: string;
}

export function shortId(commit: string): string {
  return commit.slice(0, 7);
}

/** The nearest folder, from `folder` upwards, that holds a `.git`. */
export function repositoryRootOf(folder: string): string | undefined {
  if (fs.existsSync(path.join(folder, '.git'))) return folder;
  const parent = path.dirname(folder);
  return parent === folder ? undefined : repositoryRootOf(parent);
}

export function readSmallFile(file: string): string {
  return fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file, 'utf8').trim() : '';
}

/** A linked worktree has a head and an index of its `own`, and the rest in `common` with its repository. */
export function gitFoldersOf(repository: string): { own: string; common: string } {
  const dotGit = path.join(repository, '.git');
  const own = path.resolve(repository, readSmallFile(dotGit).replace(/^gitdir: /, '') || dotGit);
  return { own, common: path.resolve(own, readSmallFile(path.join(own, 'commondir'))) };
}

/** For a question that git answers with a failure when there is no such thing. */
export async function lookUp(git: Git, args: string[]): Promise<string | undefined> {
  return (await git(args).catch(() => '')).trim() || undefined;
}

export async function readHead(git: Git): Promise<Head> {
  const both = await lookUp(git, ['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD']);
  if (!both) return { branch: await lookUp(git, ['symbolic-ref', '--short', 'HEAD']) };
  const [commit, ref] = both.split('\n');
  return { commit, branch: ref?.match(/^refs\/heads\/(.+)/)?.[1] };
}

export async function readDefaultBranch(git: Git): Promise<string | undefined> {
  const candidates = ['refs/remotes/origin/HEAD', 'refs/heads/main', 'refs/heads/master', 'refs/heads/trunk'];
  const format = '--format=%(if)%(symref)%(then)%(symref:lstrip=3)%(else)%(refname:lstrip=2)%(end)';
  return lookUp(git, ['for-each-ref', '--sort=-symref', '--count=1', format, ...candidates]);
}

/** Newest first. */
export async function readCommits(git: Git, range: string, count: number): Promise<Commit[]> {
  const output = await git([
    'log',
    '-z',
    `--max-count=${count}`,
    '--format=%H %s',
    '--end-of-options',
    range,
    '--',
  ]);
  return splitNul(output).map((line) => {
    const space = line.indexOf(' ');
    return { id: line.slice(0, space), subject: line.slice(space + 1) };
  });
}

/** What is uncommitted under git's folder, by its path from there. `normal` shows an untracked folder as one entry. */
export async function readStatus(
  git: Git,
  untracked: 'normal' | 'all',
  ignored: 'no' | 'matching' = 'no',
): Promise<StatusEntry[]> {
  const [prefix, output] = await Promise.all([
    git(['rev-parse', '--show-prefix']),
    git([
      'status',
      '--porcelain',
      '-z',
      '--no-renames',
      `--untracked-files=${untracked}`,
      `--ignored=${ignored}`,
      '--',
      '.',
    ]),
  ]);
  const prefixLength = prefix.replace(/\n$/, '').length;
  return splitNul(output).map((line) => ({
    code: line.slice(0, 2),
    path: line.slice(3 + prefixLength) || './',
  }));
}
