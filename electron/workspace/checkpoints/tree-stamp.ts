// Starting git twice takes longer than most commands do. In a small project it is quicker to see from the
// file system's timestamps that the last checkpoint still stands. Any doubt means asking git after all.
import fs from 'node:fs';
import path from 'node:path';
import { foldersAbove } from '../files/confinement';
import { DEPENDENCY_FOLDERS } from '../files/dependency-folders';
import { stampOf } from '../files/stamp';
import { gitFoldersOf, repositoryRootOf } from '../git/git-facts';

/** Past this, git's threads are as quick, and leave the main thread free. */
const MAX_PATHS = 3000;
/** The user's global ignore file is not among the paths, so a change to it shows only this late. */
const MAX_AGE_MS = 60_000;
const NEVER_LISTED = new Set(['.git', ...DEPENDENCY_FOLDERS]);

/** What decides, from outside the project's own files, which of them git lists. */
function listingRules(root: string): string[] {
  const repository = repositoryRootOf(root);
  if (!repository) return [];
  const { own, common } = gitFoldersOf(repository);
  const above = ['.', ...foldersAbove(path.relative(repository, root).replaceAll(path.sep, '/'))];
  return [
    path.join(own, 'index'),
    path.join(common, 'config'),
    path.join(common, 'info/exclude'),
    ...above.map((folder) => path.join(repository, folder, '.gitignore')),
  ];
}

/** A folder's stamp shows files that come and go. Ignored folders count too, since only git can tell which they are. */
function pathsToWatch(root: string, files: string[]): Set<string> | undefined {
  const paths = new Set([...listingRules(root), ...files.map((file) => path.join(root, file))]);
  const folders = [root];
  let entryCount = 0;
  for (const folder of folders) {
    paths.add(folder);
    for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
      if (++entryCount > MAX_PATHS) return undefined;
      if (entry.name === '.gitignore') paths.add(path.join(folder, entry.name));
      if (entry.isDirectory() && !NEVER_LISTED.has(entry.name)) folders.push(path.join(folder, entry.name));
    }
  }
  return paths;
}

/** Gives a function that is true only while nothing has changed since `sinceMs`, when `files` were selected. */
export function stampTree(root: string, files: string[], sinceMs: number): () => boolean {
  const stamps = new Map<string, string | undefined>();
  try {
    for (const file of (files.length <= MAX_PATHS && pathsToWatch(root, files)) || []) {
      const stamp = stampOf(file, fs.lstatSync);
      if (stamp && stamp.settlesAtMs > sinceMs) return () => false;
      stamps.set(file, stamp?.text);
    }
  } catch {
    // A folder went away meanwhile, or cannot be read.
    return () => false;
  }
  return () =>
    stamps.size > 0 &&
    Date.now() - sinceMs < MAX_AGE_MS &&
    stamps.entries().every(([file, text]) => stampOf(file, fs.lstatSync)?.text === text);
}
