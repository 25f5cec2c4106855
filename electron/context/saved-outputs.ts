import fs from 'node:fs';
import path from 'node:path';
import { pruneFolder } from '../storage/prune-folder';

const MAX_SAVED_BYTES = 256 * 1024 ** 2;

/** Text that was too long for the prompt, kept where `read_file` and `search` can reach it. */
export class SavedOutputs {
  readonly #folder: string;

  constructor(projectFolder: string) {
    this.#folder = path.join(projectFolder, 'outputs');
  }

  /** Gives the absolute path of the saved file. */
  save(sessionId: string, name: string, text: string): string {
    const file = path.join(this.#folder, sessionId, `${name.replaceAll(/[^\w-]/g, '_')}.txt`);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
    return file;
  }

  forget(sessionId: string): void {
    fs.rmSync(path.join(this.#folder, sessionId), { recursive: true, force: true });
  }

  prune(): Promise<void> {
    return pruneFolder(this.#folder, MAX_SAVED_BYTES);
  }
}
