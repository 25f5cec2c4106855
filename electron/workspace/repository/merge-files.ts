// Brings new commits into a folder that holds uncommitted work. It merges file by file, since git's own merge wants a
// clean folder, and would run the repository's merge drivers.
import fs from 'node:fs';
import path from 'node:path';
import { entryAt } from '../files/confinement';
import { OwnFolders } from '../files/own-folders';
import { readChanges } from '../git/diffs';
import { removeFiles } from '../git/restore';
import { feed, type Git } from '../git/safe-git';
import { workbench } from './draft';
import { contentOf, copyEntry } from './earlier-changes';

const LABELS = ['-L', 'this session', '-L', 'before', '-L', 'landed meanwhile'];
export const CONFLICT_MARKER = '<<<<<<< this session';

interface MergeOptions {
  from: string;
  to: string;
  /** Where the user's own uncommitted version of a file is kept, if there is one. It is brought up to date too. */
  usersCopyOf?(file: string): string | undefined;
  /** Files that the caller merges itself. */
  except?: string[];
  /** Whether to take the commit's version of a file in place of marking a conflict. */
  prefersCommit(file: string): boolean;
}

function isSame(a: string, b: string): boolean {
  const [first, second] = [a, b].map(contentOf);
  return first && second ? first.equals(second) : first === second;
}

function replace(file: string, source: string): void {
  fs.rmSync(file, { force: true, recursive: true });
  copyEntry(source, file);
}

/** Applies the change from `base` to `theirs` to the file `ours`. False for a conflict, which text then shows. */
async function mergeFile(git: Git, ours: string, base: string, theirs: string): Promise<boolean> {
  if (isSame(ours, base)) replace(ours, theirs);
  if (isSame(ours, theirs) || isSame(base, theirs)) return true;
  if (![ours, theirs].every((file) => entryAt(file)?.isFile())) return false;
  // Both sides have added the file.
  if (!entryAt(base)?.isFile()) fs.mkdirSync(path.dirname(base), { recursive: true });
  if (!entryAt(base)) fs.writeFileSync(base, '');
  return git(['merge-file', ...LABELS, ours, base, theirs]).then(
    () => true,
    () => false,
  );
}

/** `top` is the top of the work tree that `git` works in. Gives the files that conflict. Doing it twice does no harm. */
export async function mergeCommits(top: string, git: Git, options: MergeOptions): Promise<string[]> {
  const { from, to, except = [] } = options;
  const changes = (await readChanges(git, [from, to])).filter((change) => !except.includes(change.path));
  using bench = workbench(git);
  for (const [name, commit, absent] of [
    ['base', from, 'added'],
    ['theirs', to, 'deleted'],
  ] as const) {
    const files = changes.filter(({ status }) => status !== absent).map((change) => change.path);
    await bench.git(['read-tree', commit]);
    await feed(
      bench.git,
      ['checkout-index', `--prefix=${path.join(bench.folder, name)}/`, '-z', '--stdin'],
      files,
    );
  }

  const conflicts: string[] = [];
  // Removals go first, since a folder may have taken the place of a file.
  for (const { path: file } of changes.toSorted(
    (a, b) => Number(b.status === 'deleted') - Number(a.status === 'deleted'),
  )) {
    const [ours, base, theirs] = [
      path.join(top, file),
      path.join(bench.folder, 'base', file),
      path.join(bench.folder, 'theirs', file),
    ];
    if (new OwnFolders(top).obstacleAbove(file)) {
      conflicts.push(file);
      continue;
    }
    const usersCopy = options.usersCopyOf?.(file);
    if (usersCopy) {
      // The work was done on the user's version, so it is carried from that version to its successor.
      const former = path.join(bench.folder, 'users');
      replace(former, usersCopy);
      if (!(await mergeFile(git, usersCopy, base, theirs))) replace(usersCopy, theirs);
      replace(base, former);
      replace(theirs, usersCopy);
    }
    const isClean = await mergeFile(git, ours, base, theirs);
    if (!isClean && options.prefersCommit(file)) replace(ours, theirs);
    else if (!isClean) conflicts.push(file);
    if (!entryAt(ours)) removeFiles(top, [file]);
  }
  await git(['reset', '--quiet', '--mixed', to, '--']);
  return conflicts;
}
