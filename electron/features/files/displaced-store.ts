import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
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
  files: z.array(z.object({ path: z.string(), patch: z.string(), base64: z.base64().optional() })),
});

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
      return { path: name, patch, base64: bytes?.toString('base64') };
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

  contents(id: string): Map<string, Buffer | undefined> {
    const kept = readJsonFile(this.#file(id), displacedSchema);
    if (!kept) throw new Error('That version is no longer kept.');
    return new Map(
      kept.files.map(({ path: name, base64 }) => [
        name,
        base64 === undefined ? undefined : Buffer.from(base64, 'base64'),
      ]),
    );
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
