import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { SetupError } from '../support/setup-error';

export interface Location {
  id: string;
  root: string;
  name: string;
}

/** A project is known by its real path, so every way of naming the folder leads to the same sessions. */
export function locateProject(folder: string): Location {
  const stats = fs.statSync(folder, { throwIfNoEntry: false });
  if (!stats)
    throw new SetupError(`There is no folder ${path.resolve(folder)}. It may have been moved or deleted.`);
  if (!stats.isDirectory()) throw new SetupError(`${path.resolve(folder)} is a file. Relevo opens a folder.`);
  const root = fs.realpathSync.native(folder);
  return {
    id: createHash('sha256').update(root).digest('hex').slice(0, 16),
    root,
    name: path.basename(root) || root,
  };
}
