import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { applyPatch, parsePatch, reversePatch } from 'diff';
import { z } from 'zod';
import type { Displacement } from '#shared/features';
import { readJsonFile, writeJsonFile } from '../../storage/json-file';
import { patchOf } from './patch';
import type { Snapshot } from './snapshot';

const MAX_KEPT = 20;

const displacedSchema = z.object({
  version: z.literal(1),
  at: z.number(),
  /** A file with no content had been removed. */
  files: z.array(
    z.object({
      path: z.string(),
      patch: z.string(),
      base64: z.base64().optional(),
      /** What was restored, or null for no file. Where it is missing, the patch leads back to it. */
      restored: z.base64().nullable().optional(),
    }),
  ),
});

/** Undefined stands for no file. */
export interface DisplacedFile {
  path: string;
  before?: Buffer;
  after?: Buffer;
}

function undone(patch: string, after = ''): Buffer | undefined {
  const [change] = parsePatch(patch);
  const text = change && applyPatch(after, reversePatch(change), { autoConvertLineEndings: false });
  return text ? Buffer.from(text) : undefined;
}

/** Keeps what a restore overwrote, since it may have been the user's edit. */
export class DisplacedStore {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  keep(paths: string[], trusted: Snapshot, found: Snapshot): void {
    const at = Date.now();
    const files = paths.map((name) => {
      const bytes = found.get(name)?.bytes;
      const patch = patchOf(name, trusted.get(name)?.bytes.toString(), bytes?.toString());
      const restored = trusted.get(name)?.bytes.toString('base64') ?? null;
      return { path: name, patch, base64: bytes?.toString('base64'), restored };
    });
    writeJsonFile(this.#file(`${at}-${randomUUID().slice(0, 8)}`), { version: 1, at, files });
    for (const id of this.#ids().slice(MAX_KEPT)) this.discard(id);
  }

  /** Newest first. */
  list(): Displacement[] {
    return this.#ids().flatMap((id) => {
      const kept = readJsonFile(this.#file(id), displacedSchema);
      return kept
        ? [{ id, at: kept.at, files: kept.files.map((file) => ({ path: file.path, patch: file.patch })) }]
        : [];
    });
  }

  contents(id: string): DisplacedFile[] {
    const kept = readJsonFile(this.#file(id), displacedSchema);
    if (!kept) throw new Error('That version is no longer kept.');
    const bytesOf = (base64?: string | null): Buffer | undefined =>
      typeof base64 === 'string' ? Buffer.from(base64, 'base64') : undefined;
    return kept.files.map(({ path: name, patch, base64, restored }) => {
      const after = bytesOf(base64);
      const before = restored === undefined ? undone(patch, after?.toString()) : bytesOf(restored);
      return { path: name, before, after };
    });
  }

  discard(id: string): void {
    fs.rmSync(this.#file(id), { force: true });
  }

  #ids(): string[] {
    const names = fs.existsSync(this.#folder) ? fs.readdirSync(this.#folder) : [];
    const ids = names.filter((name) => name.endsWith('.json')).map((name) => path.basename(name, '.json'));
    return ids.sort().reverse();
  }

  #file(id: string): string {
    return path.join(this.#folder, `${path.basename(id)}.json`);
  }
}
