import fs from 'node:fs';
import path from 'node:path';
import { safeGit, splitNul } from '../git/safe-git';
import { decodeText } from './content';
import { listIgnoredToo } from './ripgrep';
import { isSecretFile, secretsIn } from './secrets';

const RESCAN_AFTER_MS = 5000;
const RECHECK_COMMITTED_AFTER_MS = 30_000;
const MAX_SECRET_FILE_BYTES = 256 * 1024;

export function secretsInFile(folder: string, file: string): string[] {
  const absolute = path.join(folder, file);
  try {
    const stats = fs.statSync(absolute, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > MAX_SECRET_FILE_BYTES) return [];
    return secretsIn(file, decodeText(fs.readFileSync(absolute)));
  } catch {
    // What Relevo cannot read, its commands cannot print.
    return [];
  }
}

/** The values in a project's secret files, ignored ones included. It is asked for every text, so it must be quick. */
export class SecretValues {
  readonly #root: string;
  readonly #committed = new Map<string, { atMs: number; isThere: Promise<boolean> }>();
  #scan?: { atMs: number; done: Promise<unknown> };
  #deeperFiles: string[] = [];

  constructor(root: string) {
    this.#root = root;
  }

  /** The secret files that are there. Of those below the top, it knows the ones that the last scan found. */
  files(): string[] {
    if (!fs.existsSync(this.#root)) return [];
    const known = new Set([...fs.readdirSync(this.#root).filter(isSecretFile), ...this.#deeperFiles]);
    return [...known].filter((file) => fs.existsSync(path.join(this.#root, file)));
  }

  current(): string[] {
    return [...new Set(this.files().flatMap((file) => secretsInFile(this.#root, file)))];
  }

  async rescan(): Promise<void> {
    if (!this.#scan || Date.now() - this.#scan.atMs > RESCAN_AFTER_MS) {
      const done = listIgnoredToo(this.#root).then(
        (all) => (this.#deeperFiles = all.filter(isSecretFile)),
        // A checkout may close at any moment.
        () => undefined,
      );
      this.#scan = { atMs: Date.now(), done };
    }
    await this.#scan.done;
  }

  /** Those of `values` that the last commit holds as whole words, outside secret files. */
  async inCommittedCode(values: string[]): Promise<string[]> {
    const found = await Promise.all(values.map((value) => this.#isCommitted(value)));
    return values.filter((_, index) => found[index]);
  }

  #isCommitted(value: string): Promise<boolean> {
    const known = this.#committed.get(value);
    if (known && Date.now() - known.atMs < RECHECK_COMMITTED_AFTER_MS) return known.isThere;
    const search = ['grep', '-lzwIF', '--no-recurse-submodules', '-f', '-', 'HEAD', '--'];
    const isThere = safeGit(this.#root)(search, { input: value }).then(
      (output) => splitNul(output).some((name) => !isSecretFile(name.slice('HEAD:'.length))),
      // Git also fails when it finds nothing.
      () => false,
    );
    this.#committed.set(value, { atMs: Date.now(), isThere });
    return isThere;
  }
}
