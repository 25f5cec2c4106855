import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { writeFileSync } from 'atomically';
import type { Picture } from '#shared/pictures';
import { pruneFolder } from './prune-folder';

const PICTURE_ID = /^[0-9a-f]{32}\.(png|jpeg)$/;
const MAX_STORED_PICTURE_BYTES = 1024 ** 3;

/** Screenshots, frames and attached images, named by their content. */
export class PictureStore {
  readonly #folder: string;
  readonly #keptFolder: string;

  constructor(dataFolder: string) {
    this.#folder = path.join(dataFolder, 'pictures');
    this.#keptFolder = path.join(dataFolder, 'kept-pictures');
    fs.mkdirSync(this.#folder, { recursive: true });
  }

  save({ bytes, type }: Picture): string {
    const digest = createHash('sha256').update(bytes).digest('hex').slice(0, 32);
    const id = `${digest}.${type === 'image/png' ? 'png' : 'jpeg'}`;
    writeFileSync(path.join(this.#folder, id), bytes, { fsync: false });
    return id;
  }

  /** Undefined once the picture has been pruned. */
  load(id: string): Picture | undefined {
    const file = [this.#folder, this.#keptFolder].map((folder) => path.join(folder, id)).find(fs.existsSync);
    if (!PICTURE_ID.test(id) || !file) return undefined;
    return { bytes: fs.readFileSync(file), type: id.endsWith('.png') ? 'image/png' : 'image/jpeg' };
  }

  /** Puts these pictures out of the reach of pruning. */
  keep(ids: string[]): void {
    for (const id of ids) {
      const kept = path.join(this.#keptFolder, id);
      const picture = fs.existsSync(kept) ? undefined : this.load(id);
      if (picture) writeFileSync(kept, picture.bytes, { fsync: false });
    }
  }

  prune(): Promise<void> {
    return pruneFolder(this.#folder, MAX_STORED_PICTURE_BYTES);
  }
}
