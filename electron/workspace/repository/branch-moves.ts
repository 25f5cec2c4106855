import { SetupError } from '../../support/setup-error';
import { readChanges } from '../git/diffs';
import { lookUp, readHead, repositoryRootOf, shortId } from '../git/git-facts';
import { type Git, safeGit } from '../git/safe-git';
import { Branch } from './branch';
import type { Repository } from './repository';
import { filteredFiles, NEEDS_FILTER } from './uncommittable';

/** A branch, and the commit that it was last seen at. */
export interface Tip {
  branch: string;
  commit: string;
}

const DISCARDED = 'refs/relevo/discarded';

/** What the user asks to have done to branches. Each is done whole, or throws and has changed nothing. */
export class BranchMoves {
  readonly #top: string;
  readonly #git: Git;
  readonly #repository: Repository;

  constructor(root: string, repository: Repository) {
    this.#top = repositoryRootOf(root) ?? root;
    this.#git = safeGit(this.#top);
    this.#repository = repository;
  }

  /** Moves a branch forward. A folder that is on it, or on one of the branches `leaving`, ends up on it with its files. */
  async advance({ branch, commit }: Tip, to: string, leaving: string[] = []): Promise<void> {
    await this.#refuseOtherWorktree(branch);
    await this.#withFolderAt(
      { branch, commit: to },
      [branch, ...leaving],
      `update refs/heads/${branch} ${to} ${commit}\n`,
    );
  }

  /** False, with nothing changed, if the branch is no longer at that commit or any folder is on it. */
  async advanceIfUnused({ branch, commit }: Tip, to: string): Promise<boolean> {
    const ref = `refs/heads/${branch}`;
    if ((await lookUp(this.#git, ['for-each-ref', '--format=%(objectname)%(worktreepath)', ref])) !== commit)
      return false;
    await this.#git(['update-ref', '-m', 'relevo', ref, to, commit]);
    return true;
  }

  async removeIfUnmoved({ branch, commit }: Tip): Promise<void> {
    const ref = `refs/heads/${branch}`;
    if ((await lookUp(this.#git, ['for-each-ref', '--format=%(objectname)%(worktreepath)', ref])) === commit)
      await this.#git(['update-ref', '-d', ref, commit]);
  }

  /** Takes the branch out of the list of branches, and keeps its commits under the ref that this gives. */
  async discard({ branch, commit }: Tip, home: Tip, leaving: string[] = []): Promise<string> {
    await this.#refuseOtherWorktree(branch);
    const ref = `${DISCARDED}/${branch}/${shortId(commit)}`;
    // The folder leaves first, so that a crash never finds it on a branch that is gone.
    await this.#withFolderAt(
      home,
      [branch, ...leaving],
      `verify refs/heads/${branch} ${commit}\nupdate ${ref} ${commit}\n`,
    );
    await this.#git(['update-ref', '-d', `refs/heads/${branch}`, commit]);
    return ref;
  }

  /** The ref of the newest discarded branch of that name, if one holds `commit`. */
  discardedRef(branch: string, commit: string): Promise<string | undefined> {
    const flags = ['--sort=-committerdate', '--count=1', '--format=%(refname)', `--contains=${commit}`];
    return lookUp(this.#git, ['for-each-ref', ...flags, `${DISCARDED}/${branch}`]);
  }

  /** Gives the branch's name, which is numbered if another has taken it meanwhile. */
  async restore(branch: string, ref: string): Promise<string> {
    const commit = (await this.#git(['rev-parse', '--verify', ref])).trim();
    const name = await this.#repository.createBranch(branch, commit);
    if (name === branch) await this.#git(['update-ref', '-d', ref, commit]);
    return name;
  }

  /** Makes the `updates` to refs. A folder on one of the branches `from` goes to `target` along with that. */
  async #withFolderAt(target: Tip, from: string[], updates: string): Promise<void> {
    await this.#repository.refuseUnfinished();
    const updateRefs = async (): Promise<void> => {
      await this.#git(['update-ref', '-m', 'review in Relevo', '--stdin'], { input: updates });
    };
    const { branch = '', commit } = await readHead(this.#git);
    if (!commit || !from.includes(branch)) return updateRefs();

    await this.#refuseOtherWorktree(target.branch);
    await this.#refuseFiltered(commit, target.commit);
    const folder = new Branch(branch, this.#top, this.#repository);
    if (await folder.isBusy())
      throw new SetupError('Git is busy in your folder. Wait for it, or remove a stale .git/index.lock.');
    const inTheWay = await folder.updateFiles(commit, target.commit);
    if (inTheWay) {
      throw new SetupError(
        `Uncommitted changes of yours are in the way (${inTheWay}), so nothing has changed. Commit or stash them, and try again.`,
      );
    }
    try {
      await updateRefs();
    } catch (error) {
      await folder.updateFiles(target.commit, commit);
      throw error;
    }
    if (branch !== target.branch) await folder.switchTo(target.branch);
  }

  /** That worktree's files would no longer match its branch. */
  async #refuseOtherWorktree(branch: string): Promise<void> {
    if ((await readHead(this.#git)).branch === branch) return;
    const place = await lookUp(this.#git, [
      'for-each-ref',
      '--format=%(worktreepath)',
      `refs/heads/${branch}`,
    ]);
    if (place)
      throw new SetupError(
        `${branch} is checked out in ${place}, so nothing has changed. Switch that folder to another branch.`,
      );
  }

  async #refuseFiltered(from: string, to: string): Promise<void> {
    const files = (await readChanges(this.#git, [from, to])).map((change) => change.path);
    const [filtered] = await filteredFiles(this.#top, this.#git, files);
    if (filtered)
      throw new SetupError(`${filtered} ${NEEDS_FILTER}, so nothing has changed. Do this with git.`);
  }
}
