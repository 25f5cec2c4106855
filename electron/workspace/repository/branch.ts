import fs from 'node:fs';
import path from 'node:path';
import { entryAt } from '../files/confinement';
import { OwnFolders } from '../files/own-folders';
import { readChanges } from '../git/diffs';
import { gitFoldersOf, lookUp, readHead, repositoryRootOf } from '../git/git-facts';
import { type Git, safeGit, splitNul } from '../git/safe-git';
import type { Repository } from './repository';

/** Where the user's folder waits while changes of theirs keep it from following the branch. */
export interface Waiting {
  branch: string;
  commit: string;
  /** Relevo made that branch for the purpose. */
  isTemporary: boolean;
  /** The files in the way, or git's own words. Empty while the folder is on another branch. */
  cause: string;
}

const WAITING_BRANCH = 'relevo-waiting';
const MAX_NAMED_FILES = 5;

/** A branch that only ever moves forward, with the user's folder following where it can. */
export class Branch {
  readonly name: string;
  readonly #top: string;
  readonly #git: Git;
  readonly #repository: Repository;

  constructor(name: string, root: string, repository: Repository) {
    this.name = name;
    this.#top = repositoryRootOf(root) ?? root;
    this.#git = safeGit(this.#top);
    this.#repository = repository;
  }

  /** Undefined once the user has deleted or renamed it. */
  tip(): Promise<string | undefined> {
    return lookUp(this.#git, ['rev-parse', '--verify', `refs/heads/${this.name}`]);
  }

  async contains(commit: string): Promise<boolean> {
    return (
      (await lookUp(this.#git, ['rev-list', '--count', commit, '--not', `refs/heads/${this.name}`])) === '0'
    );
  }

  async isCheckedOut(): Promise<boolean> {
    return (await readHead(this.#git)).branch === this.name;
  }

  async isWaitedFor(waiting: Waiting | undefined): Promise<boolean> {
    const { branch, commit } = await readHead(this.#git);
    return waiting !== undefined && branch === waiting.branch && commit === waiting.commit;
  }

  /** Whether git is at work in the user's folder, in a way that moving the branch would upset. */
  async isBusy(): Promise<boolean> {
    const { branch } = await readHead(this.#git);
    if (branch !== undefined && branch !== this.name) return false;
    return (
      fs.existsSync(path.join(gitFoldersOf(this.#top).own, 'index.lock')) || this.#repository.isUnfinished()
    );
  }

  /**
   * Moves the branch, unless it is no longer at `from`. Where the folder cannot follow, it first steps off the branch, with no
   * file changed: onto `home` if that is where it stands. `onWaiting` hears of that before it happens.
   */
  async advance(
    from: string,
    to: string,
    home: string | undefined,
    onWaiting: (waiting: Waiting) => void,
  ): Promise<boolean> {
    if ((await this.tip()) !== from) return false;
    const isFollowed = await this.isCheckedOut();
    const cause = isFollowed ? await this.updateFiles(from, to) : undefined;
    if (cause) {
      const isHome =
        home !== this.name &&
        (await lookUp(this.#git, ['rev-parse', '--verify', `refs/heads/${home}`])) === from;
      const branch = isHome && home ? home : await this.#repository.createBranch(WAITING_BRANCH, from);
      onWaiting({ branch, commit: from, isTemporary: !isHome, cause });
      await this.switchTo(branch);
    }
    try {
      await this.#git(['update-ref', '-m', 'relevo: land', `refs/heads/${this.name}`, to, from]);
      return true;
    } catch (error) {
      if (isFollowed && !cause) await this.updateFiles(to, from);
      if ((await this.tip()) === from) throw error;
      return false;
    }
  }

  /** Has a folder that waits follow after all. Gives what it still waits for, if it does. */
  async catchUp(waiting: Waiting): Promise<Waiting | undefined> {
    const tip = await this.tip();
    if (!tip) return undefined;
    if (!(await this.isWaitedFor(waiting))) {
      // The user has only gone elsewhere, and may come back to Relevo's branch for waiting on.
      const stands =
        (await lookUp(this.#git, ['rev-parse', '--verify', `refs/heads/${waiting.branch}`])) ===
        waiting.commit;
      if (!waiting.isTemporary || !stands) return undefined;
      if (!(await this.isCheckedOut())) return { ...waiting, cause: '' };
      await this.#git(['update-ref', '-d', `refs/heads/${waiting.branch}`, waiting.commit]);
      return undefined;
    }
    const cause = (await this.#repository.isUnfinished())
      ? waiting.cause
      : await this.updateFiles(waiting.commit, tip);
    if (cause) return { ...waiting, cause };
    await this.switchTo(this.name);
    if (waiting.isTemporary)
      await this.#git(['update-ref', '-d', `refs/heads/${waiting.branch}`, waiting.commit]);
    return undefined;
  }

  switchTo(branch: string): Promise<string> {
    return this.#git(['symbolic-ref', '-m', 'relevo: switch', 'HEAD', `refs/heads/${branch}`]);
  }

  /** All or nothing, as in a checkout. Gives what is in the way. */
  async updateFiles(from: string, to: string): Promise<string | undefined> {
    const changes = await readChanges(this.#git, [from, to]);
    const folders = new OwnFolders(this.#top);
    const occupied = changes
      .filter(({ status }) => status === 'added')
      .map(({ path: file }) => folders.obstacleAbove(file) ?? file)
      .filter((file) => entryAt(path.join(this.#top, file)));
    // git would replace an ignored file or folder without a word.
    const untracked =
      occupied.length > 0
        ? splitNul(await this.#git(['ls-files', '-z', '--others', '--', ...new Set(occupied)]))
        : [];
    if (untracked.length > 0) return untracked.slice(0, MAX_NAMED_FILES).join(', ');
    await this.#git(['update-index', '--refresh']).catch(() => undefined);
    return this.#git(['read-tree', '-m', '-u', from, to]).then(
      () => undefined,
      (error: Error) => /'(.+)'/.exec(error.message)?.[1] ?? error.message,
    );
  }
}
