import fs from 'node:fs';
import path from 'node:path';
import { entryAt } from './confinement';

/** Tells whether the folders above a file are the project's own: not links, files or nested repositories. */
export class OwnFolders {
  readonly #root: string;
  readonly #obstacles = new Map<string, string | undefined>([['.', undefined]]);

  constructor(root: string) {
    this.#root = root;
  }

  obstacleAbove(file: string): string | undefined {
    const slash = file.lastIndexOf('/');
    const folder = slash === -1 ? '.' : file.slice(0, slash);
    if (!this.#obstacles.has(folder)) {
      this.#obstacles.set(
        folder,
        this.obstacleAbove(folder) ?? (this.#isObstacle(folder) ? folder : undefined),
      );
    }
    return this.#obstacles.get(folder);
  }

  #isObstacle(folder: string): boolean {
    const stats = entryAt(path.join(this.#root, folder));
    return (
      stats !== undefined && (!stats.isDirectory() || fs.existsSync(path.join(this.#root, folder, '.git')))
    );
  }
}
