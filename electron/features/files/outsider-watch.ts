import { cameWithGit } from '../../workspace/git/arrivals';
import type { ProtectedFiles } from './protected-files';

/**
 * Keeps the list and `.relevo/` from an agent that has file tools of its own, and so may write at any moment.
 * Until disposal every change is suspect, but for those of Relevo's other processes and of a branch switch or pull.
 */
export class OutsiderWatch implements AsyncDisposable {
  readonly #root: string;
  readonly #files: ProtectedFiles;
  readonly #startedAtMs = Date.now();
  readonly #end = Promise.withResolvers<void>();
  readonly #suspicion: Promise<void>;

  constructor(root: string, files: ProtectedFiles) {
    this.#root = root;
    this.#files = files;
    this.#suspicion = files.suspect(() => this.#end.promise);
  }

  /** Call before anything reads the files. Undoes tampering, and gives what the agent is to be told of that. */
  async look(): Promise<string | undefined> {
    const changed = this.#files.unreadChanges();
    if (changed.length > 0 && (await cameWithGit(this.#root, changed, this.#startedAtMs)))
      this.#files.accept();
    else if (changed.length > 0) this.#files.read();
    return this.#files.takeNotice();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.look();
    this.#end.resolve();
    await this.#suspicion;
  }
}
