import fs from 'node:fs';
import path from 'node:path';
import { decodeText } from './content';
import { listIgnoredToo } from './ripgrep';
import { isSecretFile, secretsIn } from './secrets';

const RESCAN_AFTER_MS = 5000;
const MAX_SECRET_FILE_BYTES = 256 * 1024;

/** The values in a project's secret files, ignored ones included. It is asked after every command, so it must be quick. */
export class SecretValues {
  readonly #root: string;
  #scan?: { atMs: number; files: Promise<string[]> };

  constructor(root: string) {
    this.#root = root;
  }

  /** Longest first, so that redacting one never leaves part of another. */
  async current(): Promise<string[]> {
    if (!fs.existsSync(this.#root)) return [];
    const files = new Set([
      ...fs.readdirSync(this.#root).filter(isSecretFile),
      ...(await this.#deeperFiles()),
    ]);
    const values = new Set([...files].flatMap((file) => secretsIn(file, this.#read(file))));
    return [...values].sort((a, b) => b.length - a.length);
  }

  #deeperFiles(): Promise<string[]> {
    if (!this.#scan || Date.now() - this.#scan.atMs > RESCAN_AFTER_MS) {
      const files = listIgnoredToo(this.#root).then((all) => all.filter(isSecretFile));
      this.#scan = { atMs: Date.now(), files };
    }
    return this.#scan.files;
  }

  #read(file: string): string {
    const absolute = path.join(this.#root, file);
    try {
      const stats = fs.statSync(absolute);
      return stats.isFile() && stats.size <= MAX_SECRET_FILE_BYTES
        ? decodeText(fs.readFileSync(absolute))
        : '';
    } catch {
      // What Relevo cannot read, its commands cannot print.
      return '';
    }
  }
}
