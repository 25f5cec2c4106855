// git knows only whether a file is executable, so other permissions are kept beside a checkpoint.
import path from 'node:path';
import { entryAt, foldersAbove } from '../files/confinement';

/** Permission bits by path, of files and folders. */
export type Modes = Map<string, number>;

const USUAL = new Set([0o644, 0o755, 0o664, 0o775]);

/** `known`, brought up to date for these files and the folders above them. Usual modes are left out. */
export function readModes(root: string, files: Iterable<string>, known: Modes = new Map()): Modes {
  const modes = new Map(known);
  if (process.platform === 'win32') return modes;
  for (const name of new Set([...files].flatMap((file) => [file, ...foldersAbove(file)]))) {
    const stats = entryAt(path.join(root, name));
    if (!stats || stats.isSymbolicLink() || USUAL.has(stats.mode & 0o777)) modes.delete(name);
    else modes.set(name, stats.mode & 0o777);
  }
  return modes;
}
