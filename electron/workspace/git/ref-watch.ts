import type { RefChange } from '#shared/history';
import { GitBackup } from './git-backup';
import { lookUp } from './git-facts';
import { readRefs, type Refs, revertRefs, STASH } from './refs';
import { type Git, safeGit } from './safe-git';

const NO_REFS: Refs = { named: new Map(), stashes: [] };

export interface GitDamage {
  /** Files of the git folder were gone, and are back. */
  wasRepaired: boolean;
  lost: RefChange[];
  putBack(): Promise<void>;
}

/** Finds the branches, tags, stashes and history of the user's that a command has destroyed. */
export class RefWatch {
  readonly #git: Git;
  readonly #backup: GitBackup;
  /** As they were when last read, with the backup's stamp of that time. */
  #seen: { stamp?: string; refs: Refs } = { refs: NO_REFS };
  #backedUpAt?: string;
  /** What the user last left. The agent may undo whatever its own commands have added since. */
  #users: Refs = NO_REFS;

  constructor(root: string, gitFolder: string, backupFolder: string) {
    this.#git = safeGit(root);
    this.#backup = new GitBackup(gitFolder, backupFolder);
  }

  /** To call before a command. Gives the function to call after it. */
  async begin(): Promise<() => Promise<GitDamage | undefined>> {
    const stamp = this.#backup.stamp();
    if (stamp !== this.#seen.stamp) this.#adopt(stamp, await readRefs(this.#git));
    if (stamp !== this.#backedUpAt) await this.#backup.update();
    this.#backedUpAt = stamp;
    const { refs } = this.#seen;
    return async () => (this.#backup.stamp() === stamp ? undefined : this.#inspect(refs));
  }

  /** Whatever has changed outside a command is the user's. */
  #adopt(stamp: string, now: Refs): void {
    const [{ refs: seen }, users] = [this.#seen, this.#users];
    const named = [...now.named].flatMap(([name, commit]) => {
      const theirs = seen.named.get(name) === commit ? users.named.get(name) : commit;
      return theirs ? [[name, theirs] as const] : [];
    });
    const stashes = now.stashes.filter(
      ({ commit }) => holdsStash(users, commit) || !holdsStash(seen, commit),
    );
    this.#users = { named: new Map(named), stashes };
    this.#seen = { stamp, refs: now };
  }

  async #inspect(before: Refs): Promise<GitDamage> {
    const wasRepaired = await this.#repairFiles();
    const after = await this.#look();
    const lost: RefChange[] = before.stashes
      .filter(({ commit }) => holdsStash(this.#users, commit) && !holdsStash(after, commit))
      .map(({ commit, message }) => ({ name: STASH, before: commit, stashMessage: message }));
    for (const [name, commit] of before.named) {
      const [theirs, now] = [this.#users.named.get(name), after.named.get(name)];
      if (theirs && now !== commit && !(await this.#keeps(name, now, theirs)))
        lost.push({ name, before: commit, after: now });
    }
    // The command may have pruned what those refs led to.
    if (lost.length > 0) await this.#backup.putBack(this.#backup.missing('objects'));
    const putBack = async (): Promise<void> => {
      await revertRefs(this.#git, lost, before.stashes);
      await this.#look();
    };
    return { wasRepaired, lost, putBack };
  }

  /** Objects also go when git packs them, so git is asked whether any is lacking. */
  async #repairFiles(): Promise<boolean> {
    const { isGutted } = this.#backup;
    const missing = this.#backup.missing(isGutted ? 'all' : 'objects');
    if (missing.length === 0) return false;
    const walk = (): Promise<string> =>
      this.#git(['rev-list', '--objects', '--all', '--indexed-objects', '--quiet']);
    if (
      !isGutted &&
      (await walk().then(
        () => true,
        () => false,
      ))
    )
      return false;
    await this.#backup.putBack(missing);
    return true;
  }

  async #look(): Promise<Refs> {
    this.#seen = { stamp: this.#backup.stamp(), refs: await readRefs(this.#git) };
    return this.#seen.refs;
  }

  /** A branch may move on, and a tag may not move at all. */
  async #keeps(name: string, now: string | undefined, theirs: string): Promise<boolean> {
    if (!now || name.startsWith('refs/tags/')) return now === theirs;
    return (await lookUp(this.#git, ['merge-base', theirs, now])) === theirs;
  }
}

function holdsStash({ stashes }: Refs, commit: string): boolean {
  return stashes.some((each) => each.commit === commit);
}
