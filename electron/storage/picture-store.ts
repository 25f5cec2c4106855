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

  constructor(dataFolder: string) {
    this.#folder = path.join(dataFolder, 'pictures');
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
    const file = path.join(this.#folder, id);
    if (!PICTURE_ID.test(id) || !fs.existsSync(file)) return undefined;
    return { bytes: fs.readFileSync(file), type: id.endsWith('.png') ? 'image/png' : 'image/jpeg' };
  }

  prune(): Promise<void> {
    return pruneFolder(this.#folder, MAX_STORED_PICTURE_BYTES);
  }
}
