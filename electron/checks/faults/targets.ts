// Which lines to break, and whose checks ought to notice.
import fs from 'node:fs';
import path from 'node:path';
import { CHECKS_FOLDER } from '#shared/features';
import type { FeatureEntry } from '../../features/entries';
import { SetupError } from '../../support/setup-error';
import { entryAt } from '../../workspace/files/confinement';
import { isInDependencyFolder } from '../../workspace/files/dependency-folders';
import { lookUp } from '../../workspace/git/git-facts';
import { type Git, safeGit, splitNul } from '../../workspace/git/safe-git';
import { type Fault, faultsIn, revertedHunks } from './faults';

const SOURCE = /\.([cm]?[jt]sx?|py|rb|go|rs|java|php|cs|c|cc|cpp|html|vue|svelte|astro|erb|sql)$/;
const NOT_THE_APP =
  /(^|\/)(\.[^/]+|tests?|specs?|e2e|__tests__|fixtures|docs|scripts|vendor|dist|build)\/|[._-](test|spec|config|min|d|stories)\.\w+$|(^|\/)test_[^/]+$/;
const MAX_SOURCE_BYTES = 200_000;
const UNCOMMITTED = '0'.repeat(40);

export interface Target {
  fault: Fault;
  /** The features whose checks came with the same commit as its line. */
  owners: FeatureEntry[];
}

interface Scope {
  /** Only lines that have changed since this commit. */
  since?: string;
  /** Only lines that came with these features. */
  keys?: ReadonlySet<string>;
}

/** By commit, the features whose check it added. */
async function ownersByCommit(git: Git, entries: FeatureEntry[]): Promise<Map<string, FeatureEntry[]>> {
  const log = await git([
    'log',
    '--diff-filter=A',
    '--no-renames',
    '--relative',
    '--name-only',
    '--format=%x00%H',
    '--',
    CHECKS_FOLDER,
  ]);
  const added = new Map<string, string>();
  for (const [commit = '', ...files] of log.split('\0').map((each) => each.split('\n')))
    for (const file of files) if (!added.has(file)) added.set(file, commit);
  return Map.groupBy(entries, ({ saved }) => added.get(saved?.path ?? '') ?? UNCOMMITTED);
}

/** The commit of each line. Those of a new file are missing. */
async function blame(git: Git, file: string): Promise<string[]> {
  const output = await git(['blame', '-l', '-s', '--root', '--no-textconv', '--', file]).catch(() => '');
  return output.split('\n').map((line) => line.slice(0, UNCOMMITTED.length));
}

/** Takes from each group in turn, so that a short budget still reaches every feature and every kind of fault. */
function interleaved<Item>(items: Item[], groupOf: (item: Item) => string): Item[] {
  const ranked = [...Map.groupBy(items, groupOf).values()].flatMap((group) => [...group.entries()]);
  return ranked.sort(([a], [b]) => a - b).map(([, item]) => item);
}

export async function targetsIn(
  root: string,
  entries: FeatureEntry[],
  { since, keys }: Scope,
): Promise<Target[]> {
  const git = safeGit(root);
  const owners = await ownersByCommit(git, entries);
  const newer = since && new Set([UNCOMMITTED, ...(await git(['rev-list', `${since}..HEAD`])).split('\n')]);
  const isWanted = (commit: string): boolean =>
    (!newer || newer.has(commit)) && (!keys || (owners.get(commit) ?? []).some(({ key }) => keys.has(key)));
  const files = splitNul(await git(['ls-files', '-z', '--cached', '--others', '--exclude-standard'])).filter(
    (file) => {
      const stats =
        SOURCE.test(file) &&
        !NOT_THE_APP.test(file) &&
        !isInDependencyFolder(file) &&
        entryAt(path.join(root, file));
      return stats && stats.isFile() && stats.size <= MAX_SOURCE_BYTES;
    },
  );

  const targets: Target[] = [];
  for (const file of files) {
    const commits = await blame(git, file);
    const commitAt = (line: number): string => commits[line - 1] || UNCOMMITTED;
    const wanted = [...new Set(commits.map((_, index) => commitAt(index + 1)))].filter(isWanted);
    if (wanted.length === 0) continue;
    const source = fs.readFileSync(path.join(root, file), 'utf8');
    const faults = await faultsIn(file, source);
    // Any other commit's hunks are history, and no feature's work.
    for (const commit of wanted.filter((each) => newer || owners.has(each))) {
      const range = commit === UNCOMMITTED ? ['HEAD'] : [`${commit}^`, commit];
      const patch = await lookUp(git, [
        'diff',
        '-U0',
        '--no-color',
        '--no-ext-diff',
        '--no-textconv',
        ...range,
        '--',
        file,
      ]);
      faults.push(...revertedHunks(file, source, patch ?? ''));
    }
    for (const fault of faults.filter(({ line }) => isWanted(commitAt(line))))
      targets.push({ fault, owners: owners.get(commitAt(fault.line)) ?? [] });
  }
  const byKind = interleaved(targets, ({ fault }) => `${fault.kind} ${fault.file}`);
  return interleaved(byKind, ({ owners: [first] }) => first?.key ?? '');
}

export async function resolveCommit(root: string, name: string): Promise<string> {
  const commit = await lookUp(safeGit(root), [
    'rev-parse',
    '--verify',
    '--end-of-options',
    `${name}^{commit}`,
  ]);
  if (!commit) throw new SetupError(`git knows no commit called ${name}.`);
  return commit;
}
