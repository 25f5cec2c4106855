import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { CHECKS_FOLDER, FEATURE_LIST_FILE, PROGRESS_FILE } from '#shared/features';
import { BASELINES_FOLDER } from '#shared/visual';
import type { Checkpoints } from '../workspace/checkpoints/checkpoints';

const NESTED_REPOSITORIES = ['*/.git', '{apps,packages,services}/*/.git'];

/** Relevo's own bookkeeping, which changes nothing about the app. */
export function isBookkeeping(path: string): boolean {
  return (
    path === FEATURE_LIST_FILE ||
    path === PROGRESS_FILE ||
    [CHECKS_FOLDER, BASELINES_FOLDER].some((folder) => path.startsWith(`${folder}/`))
  );
}

/** Tells whether the app's code has changed. In any doubt it has, which costs only a restart or a replay. */
export class Trees {
  readonly #root: string;
  readonly #checkpoints: Checkpoints;

  constructor(root: string, checkpoints: Checkpoints) {
    this.#root = root;
    this.#checkpoints = checkpoints;
  }

  /** A checkpoint's id or, where none can be taken, one that matches nothing. */
  current(): Promise<string> {
    return this.#checkpoints.take().catch(() => randomUUID());
  }

  async holdSameApp(from: string, to: string): Promise<boolean> {
    // Checkpoints leave out nested repositories, which project generators tend to make.
    if (fs.globSync(NESTED_REPOSITORIES, { cwd: this.#root }).length > 0) return false;
    if (from === to) return true;
    const changes = await this.#checkpoints.changes(from, to).catch(() => undefined);
    return changes?.every((change) => isBookkeeping(change.path)) ?? false;
  }
}
