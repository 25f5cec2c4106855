import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { readJsonFile, writeJsonFile } from '../../storage/json-file';
import { entryAt, isAmong } from '../files/confinement';

const MAX_COPIED_BYTES = 50 * 1024 ** 2;
const recordSchema = z.object({
  version: z.literal(1),
  changed: z.array(z.string()),
  /** Ignored, or too large to copy. A folder stands for all that it holds. */
  untouchable: z.array(z.string()),
});

export function copyEntry(from: string, to: string): void {
  const stats = entryAt(from);
  if (!stats || stats.isDirectory()) return;
  fs.mkdirSync(path.dirname(to), { recursive: true });
  fs.rmSync(to, { force: true });
  if (stats.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from), to);
  else fs.copyFileSync(from, to);
}

export function contentOf(file: string): Buffer | undefined {
  const stats = entryAt(file);
  if (stats?.isSymbolicLink()) return fs.readlinkSync(file, 'buffer');
  return stats?.isFile() ? fs.readFileSync(file) : undefined;
}

/** What the user had not committed when a session began. The copies stay in the data folder, out of the repository. */
export class EarlierChanges {
  readonly changed: ReadonlySet<string>;
  readonly #untouchable: ReadonlySet<string>;
  readonly #root: string;
  readonly #folder: string;

  /** Gives the record's id. */
  static record(root: string, shelf: string, found: { changed: string[]; ignored: string[] }): string {
    const id = randomUUID();
    const { changed = [], large = [] } = Object.groupBy(found.changed, (file) =>
      (entryAt(path.join(root, file))?.size ?? 0) > MAX_COPIED_BYTES ? 'large' : 'changed',
    );
    for (const file of changed) copyEntry(path.join(root, file), path.join(shelf, id, 'files', file));
    const untouchable = [...large, ...found.ignored.map((name) => name.replace(/\/$/, ''))];
    writeJsonFile(path.join(shelf, id, 'record.json'), { version: 1, changed, untouchable });
    return id;
  }

  constructor(root: string, shelf: string, id: string) {
    this.#root = root;
    this.#folder = path.join(shelf, id);
    const record = readJsonFile(path.join(this.#folder, 'record.json'), recordSchema);
    if (!record)
      throw new Error(
        'The record of your uncommitted changes is gone, so they cannot be told from the work.',
      );
    this.changed = new Set(record.changed);
    this.#untouchable = new Set(record.untouchable);
  }

  /** Takes the files, as they are now, as the user's too. */
  add(files: string[]): void {
    for (const file of files) {
      fs.rmSync(this.copyOf(file), { force: true });
      copyEntry(path.join(this.#root, file), this.copyOf(file));
    }
    const [changed, untouchable] = [[...new Set([...this.changed, ...files])], [...this.#untouchable]];
    writeJsonFile(path.join(this.#folder, 'record.json'), { version: 1, changed, untouchable });
  }

  /** It stays so even if the session takes the ignore rule away. */
  isUntouchable(file: string): boolean {
    return isAmong(file, this.#untouchable);
  }

  /** Nothing is there if the user had deleted the file. */
  copyOf(file: string): string {
    return path.join(this.#folder, 'files', file);
  }

  isAsItWas(file: string): boolean {
    const [then, now] = [this.copyOf(file), path.join(this.#root, file)].map(contentOf);
    return then && now ? then.equals(now) : then === now;
  }

  /** What it replaces may be on no branch, so that is kept beside the record. */
  putBack(file: string): void {
    const absolute = path.join(this.#root, file);
    if (entryAt(absolute)?.isDirectory()) return;
    copyEntry(absolute, path.join(this.#folder, '..', 'displaced', path.basename(this.#folder), file));
    fs.rmSync(absolute, { force: true });
    copyEntry(this.copyOf(file), absolute);
  }
}
