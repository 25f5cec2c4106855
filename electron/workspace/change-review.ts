import path from 'node:path';
import type { ChangeList, FileChange, Range } from '#shared/ipc/changes';
import type { Checkpoints } from './checkpoints/checkpoints';
import { entryAt } from './files/confinement';
import type { Draft } from './repository/draft';
import { Repository } from './repository/repository';
import { objectionToName } from './repository/uncommittable';
import type { Workspace } from './workspace';

interface Parts {
  root: string;
  projectFolder: string;
  workspace: Workspace;
  checkpoints: Checkpoints;
}

/** What the user does with changes, whether they lie between checkpoints or since the last commit. */
export class ChangeReview {
  readonly #parts: Parts;
  readonly #repository: Repository;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#repository = new Repository(parts);
  }

  async list({ from, to }: Range): Promise<ChangeList> {
    const { checkpoints } = this.#parts;
    const hasRepository = await this.#repository.exists();
    const range = from ? { from, to: to ?? (await checkpoints.take()) } : {};
    let files: FileChange[] = [];
    if (range.from) files = await checkpoints.changes(range.from, range.to);
    else if (hasRepository) files = await this.#repository.uncommitted();
    const uncommittable = files.flatMap((file) => {
      const reason = file.status !== 'deleted' && objectionToName(file.path, file.status !== 'added');
      return reason ? [{ path: file.path, reason }] : [];
    });
    return { files, range, hasRepository, uncommittable };
  }

  async patch({ from, to }: Range, file: string): Promise<string | undefined> {
    const { checkpoints } = this.#parts;
    if (!from) return this.#repository.uncommittedPatch(file);
    return checkpoints.patch(from, to ?? (await checkpoints.take()), file);
  }

  /** Gives the range whose revert undoes it. */
  async revert({ from }: Range, file: string): Promise<Range> {
    const { root, checkpoints } = this.#parts;
    const before = await checkpoints.take();
    if (entryAt(path.join(root, file)) && !checkpoints.holds(file)) {
      throw new Error(
        `${file} was left as it is. Checkpoints do not hold it, so reverting it could not be undone.`,
      );
    }
    if (from) {
      const blocked = await checkpoints.restore(from, [file]);
      if (blocked.length > 0)
        throw new Error(`${file} cannot be put back: a file or a repository is in the place of its folder.`);
    } else if ((await this.#repository.uncommitted()).some((change) => change.path === file)) {
      await this.#repository.discard(file);
    }
    return { from: before };
  }

  async commit(message: string, paths: string[]): Promise<Draft> {
    return this.#repository.commit({
      message,
      only: paths,
      secrets: await this.#parts.workspace.secretValues(),
    });
  }

  async createRepository(): Promise<void> {
    await this.#repository.init();
  }
}
