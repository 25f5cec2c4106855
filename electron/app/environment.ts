// What the app depends on, and checkpoints leave out: its `.env` files and its secrets.
import { scryptSync } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Secrets } from './secrets';

const ENV_FILES = ['.env*', '*/.env*', '{apps,packages,services}/*/.env*'];
const DIGEST_BYTES = 12;

export class Environment {
  readonly #root: string;
  readonly #secrets: Pick<Secrets, 'all'>;
  #last?: { text: string; digest: string };

  constructor(root: string, secrets: Pick<Secrets, 'all'>) {
    this.#root = root;
    this.#secrets = secrets;
  }

  /** The same in every checkout with the same settings, and empty with none. It is stored, so it is slow to guess from. */
  digest(): string {
    const root = this.#root;
    const files = fs
      .globSync(ENV_FILES, { cwd: root })
      .filter((name) => fs.statSync(path.join(root, name), { throwIfNoEntry: false })?.isFile())
      .sort()
      // A lane's copy of a file has the lane's path in place of the user's.
      .map((name) => [name, fs.readFileSync(path.join(root, name), 'utf8').replaceAll(root, '.')]);
    const secrets = Object.entries(this.#secrets.all()).sort(([a], [b]) => a.localeCompare(b));
    if (files.length + secrets.length === 0) return '';
    const text = JSON.stringify([files, secrets]);
    if (this.#last?.text !== text)
      this.#last = { text, digest: scryptSync(text, 'relevo', DIGEST_BYTES).toString('hex') };
    return this.#last.digest;
  }
}
