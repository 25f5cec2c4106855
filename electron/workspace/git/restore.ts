import fs from 'node:fs';
import path from 'node:path';
import { entryAt, foldersAbove } from '../files/confinement';
import { OwnFolders } from '../files/own-folders';
import { feed, type Git } from './safe-git';

/** Removes files, and the folders that this leaves empty. */
export function removeFiles(root: string, files: string[]): void {
  for (const file of files) fs.rmSync(path.join(root, file), { force: true });
  const deepestFirst = [...new Set(files.flatMap(foldersAbove))].sort().reverse();
  for (const folder of deepestFirst.map((name) => path.join(root, name))) {
    if (entryAt(folder)?.isDirectory() && fs.readdirSync(folder).length === 0) fs.rmdirSync(folder);
  }
}

/**
 * Writes these files from git's index, and gives those that it had to pass over. git would clear whatever
 * is in the way, so a file is written only where there is nothing, or something that `isSaved` elsewhere.
 * `recorded` holds the permissions that files and folders are to come back with.
 */
export async function writeFiles(
  root: string,
  git: Git,
  files: string[],
  isSaved: (file: string) => boolean,
  recorded = new Map<string, number>(),
): Promise<string[]> {
  const folders = new OwnFolders(root);
  const modes = new Map<string, number>();
  const { free = [], blocked = [] } = Object.groupBy(files, (file) => {
    const absolute = path.join(root, file);
    const stats = entryAt(absolute);
    if (folders.obstacleAbove(file)) return 'blocked';
    if (stats?.isDirectory()) return fs.readdirSync(absolute).length === 0 ? 'free' : 'blocked';
    if (stats && !isSaved(file)) return 'blocked';
    if (stats?.isFile()) modes.set(absolute, stats.mode);
    return 'free';
  });
  const created = [...new Set(free.flatMap(foldersAbove))].filter((name) => !entryAt(path.join(root, name)));
  await feed(git, ['checkout-index', '--force', '-z', '--stdin'], free);
  for (const [absolute, mode] of modes) keepPermissions(absolute, mode);
  for (const name of [...free, ...created]) {
    const [absolute, mode] = [path.join(root, name), recorded.get(name)];
    if (mode !== undefined && entryAt(absolute)?.isSymbolicLink() === false) fs.chmodSync(absolute, mode);
  }
  return blocked;
}

/** git knows only whether a file is executable. A private file must stay private. */
function keepPermissions(file: string, previousMode: number): void {
  const stats = entryAt(file);
  if (!stats?.isFile()) return;
  const isExecutable = (stats.mode & 0o100) !== 0;
  if (isExecutable === ((previousMode & 0o100) !== 0)) fs.chmodSync(file, previousMode);
  else fs.chmodSync(file, (previousMode & 0o666) | (isExecutable ? (previousMode & 0o444) >> 2 : 0));
}
