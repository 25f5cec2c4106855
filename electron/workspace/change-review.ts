import { hash } from 'node:crypto';
import path from 'node:path';
import type { Replacement, RiskAnswer } from '#shared/history';
import type { ChangeList, FileChange, Range } from '#shared/ipc/changes';
import type { Checkpoints } from './checkpoints/checkpoints';
import { replaceFiles, restoreFiles, risksOfRestoring } from './checkpoints/replace';
import { storableAmong } from './checkpoints/versions';
import { entryAt } from './files/confinement';
import { readHead, readStatus } from './git/git-facts';
import { safeGit } from './git/safe-git';
import type { Draft } from './repository/draft';
import { Repository } from './repository/repository';
import { objectionToName } from './repository/uncommittable';

interface Parts {
  root: string;
  projectFolder: string;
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

  /** Text that differs whenever the changes from the start of the range to the files on disk may. */
  async stamp({ from }: Range): Promise<string> {
    const { root, checkpoints } = this.#parts;
    if (from) return checkpoints.take();
    if (!(await this.#repository.exists())) return '';
    const git = safeGit(root);
    const [head, status] = await Promise.all([readHead(git), readStatus(git, 'all')]);
    const files = status.map((each) => [each, entryAt(path.join(root, each.path))?.ctimeMs]);
    return hash('sha1', JSON.stringify([head, files]));
  }

  /** Takes a file's change in the range out again. Later changes stay, and where they cannot, the user is asked. */
  async revert({ from, to }: Range, file: string, answer?: RiskAnswer): Promise<Replacement> {
    const { root, checkpoints } = this.#parts;
    const [about, paths] = [{ kind: 'revert' } as const, [file]];
    if (entryAt(path.join(root, file))?.isFile() && storableAmong(root, paths).length === 0)
      throw new Error(
        `${file} was left as it is. Relevo cannot keep a copy, so the revert could not be undone.`,
      );
    if (!from) {
      const isChanged = (await this.#repository.uncommitted()).some((change) => change.path === file);
      const discard = async (): Promise<void> => (isChanged ? this.#repository.discard(file) : undefined);
      const { entry } = await replaceFiles(checkpoints, about, paths, discard);
      return { status: 'done', entry, leftAlone: [] };
    }
    const current = await checkpoints.capture(paths);
    const range = { from, to: to ?? current };
    const hasMovedOn = (await risksOfRestoring(checkpoints, range, paths)).length > 0;
    const merged = hasMovedOn ? await checkpoints.subtract(file, range) : undefined;
    return restoreFiles(
      checkpoints,
      about,
      { ...(merged ? { from: merged, to: current } : range), paths },
      answer,
    );
  }

  async commit(message: string, paths: string[], secrets: string[]): Promise<Draft> {
    return this.#repository.commit({
      message,
      only: paths,
      secrets,
    });
  }

  async createRepository(): Promise<void> {
    await this.#repository.init();
  }
}
