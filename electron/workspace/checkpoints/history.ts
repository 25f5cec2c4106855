import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { type HistoryEntry, historyEntrySchema } from '#shared/history';
import { readJsonFile, writeJsonFile } from '../../storage/json-file';
import { Emitter } from '../../support/emitter';
import { SetupError } from '../../support/setup-error';

const MAX_AGE_MS = 365 * 24 * 60 * 60 * 1000;
const MAX_SUBJECT_CHARS = 200;

export type NewEntry = Omit<HistoryEntry, 'version' | 'id' | 'at' | 'root' | 'paths'> &
  Partial<Pick<HistoryEntry, 'id' | 'at' | 'paths'>>;

/** The entries of a project's history. Each is a file of its own, so that processes share them with no lock. */
export class History {
  readonly changed = new Emitter();
  readonly #root: string;
  readonly #folder: string;
  #lastAtMs = 0;

  constructor(root: string, folder: string) {
    this.#root = root;
    this.#folder = folder;
  }

  /** Newest first: those of this checkout. */
  list(): HistoryEntry[] {
    return this.#all()
      .filter(({ root }) => root === this.#root)
      .sort((a, b) => b.at - a.at);
  }

  get(id: string): HistoryEntry {
    const entry = this.list().find((each) => each.id === id);
    if (!entry) throw new SetupError('That is no longer in the history.');
    return entry;
  }

  /** Adds an entry, or replaces the one with its id. */
  save(fields: NewEntry): HistoryEntry {
    this.#lastAtMs = Math.max(Date.now(), this.#lastAtMs + 1);
    const known = { id: randomUUID(), at: this.#lastAtMs, root: this.#root, paths: [] };
    const subject = fields.subject?.slice(0, MAX_SUBJECT_CHARS).toWellFormed();
    const entry: HistoryEntry = { version: 1, ...known, ...fields, subject };
    writeJsonFile(this.#fileOf(entry.id), entry);
    this.changed.emit();
    return entry;
  }

  remove(id: string): void {
    fs.rmSync(this.#fileOf(id), { force: true });
    this.changed.emit();
  }

  /** Drops the entries that have expired, and gives the checkpoints that the others need. */
  prune(): Set<string> {
    const needed = new Set<string>();
    for (const { id, at, files } of this.#all()) {
      if (Date.now() - at > MAX_AGE_MS) this.remove(id);
      else if (files) needed.add(files.before).add(files.after ?? files.before);
    }
    return needed;
  }

  #fileOf(id: string): string {
    return path.join(this.#folder, `${id}.json`);
  }

  #all(): HistoryEntry[] {
    return fs
      .globSync('*.json', { cwd: this.#folder })
      .flatMap((name) => readJsonFile(path.join(this.#folder, name), historyEntrySchema) ?? []);
  }
}
