import { z } from 'zod';
import type { RefChange } from '#shared/history';
import { GitBackup } from './git-backup';
import { lookUp } from './git-facts';
import { readRefs, type Refs, revertRefs, STASH } from './refs';
import { type Git, safeGit } from './safe-git';

const NO_REFS: Refs = { named: new Map(), stashes: [] };

const storedRefsSchema = z.object({
  named: z.array(z.tuple([z.string(), z.string()])),
  stashes: z.array(z.object({ commit: z.string(), message: z.string() })),
});
export const refMarkSchema = z.object({
  stamp: z.string(),
  before: storedRefsSchema,
  users: storedRefsSchema,
});
/** The refs before a command, in a form that can be stored. */
export type RefMark = z.infer<typeof refMarkSchema>;

const stored = ({ named, stashes }: Refs): RefMark['before'] => ({ named: [...named], stashes });
const restored = ({ named, stashes }: RefMark['before']): Refs => ({ named: new Map(named), stashes });

export interface GitDamage {
  /** Files of the git folder were gone, and are back. */
  wasRepaired: boolean;
  putBack: RefChange[];
  /** Lost too, but perhaps by the user's own doing. */
  left: RefChange[];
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

  /** To call before a command. */
  async mark(): Promise<RefMark> {
    const stamp = this.#backup.stamp();
    if (stamp !== this.#seen.stamp) await this.#look(() => false);
    if (stamp !== this.#backedUpAt) await this.#backup.update();
    this.#backedUpAt = stamp;
    return { stamp, before: stored(this.#seen.refs), users: stored(this.#users) };
  }

  /** To call after it. `isOfCommand` says whether the command could have changed the ref of that name. */
  async settle(mark: RefMark, isOfCommand: (name: string) => boolean): Promise<GitDamage | undefined> {
    if (this.#backup.stamp() === mark.stamp) return undefined;
    const [before, users] = [restored(mark.before), restored(mark.users)];
    const wasRepaired = await this.#repairFiles();
    const lost = await this.#lostSince(before, users);
    // The command may have pruned what those refs led to.
    if (lost.length > 0) await this.#backup.putBack(this.#backup.missing('objects'));
    const { putBack = [], left = [] } = Object.groupBy(lost, ({ name }) =>
      isOfCommand(name) ? 'putBack' : 'left',
    );
    if (putBack.length > 0) {
      await revertRefs(this.#git, putBack, before.stashes);
      // Or the index would hold the reverse of the user's commits, ready for the next commit.
      const current = await lookUp(this.#git, ['symbolic-ref', 'HEAD']);
      if (putBack.some(({ name }) => name === current)) await this.#git(['reset', '--quiet']);
    }
    this.#seen = { refs: before };
    this.#users = users;
    await this.#look(isOfCommand);
    return { wasRepaired, putBack, left };
  }

  /** Whatever has changed, and not by a command, is the user's. */
  async #look(isOfCommand: (name: string) => boolean): Promise<void> {
    const [stamp, { refs: seen }, users] = [this.#backup.stamp(), this.#seen, this.#users];
    const now = await readRefs(this.#git);
    const named = [...now.named].flatMap(([name, commit]) => {
      const theirs = seen.named.get(name) === commit || isOfCommand(name) ? users.named.get(name) : commit;
      return theirs ? [[name, theirs] as const] : [];
    });
    const stashes = now.stashes.filter(
      ({ commit }) => holdsStash(users, commit) || !(holdsStash(seen, commit) || isOfCommand(STASH)),
    );
    this.#users = { named: new Map(named), stashes };
    this.#seen = { stamp, refs: now };
  }

  async #lostSince(before: Refs, users: Refs): Promise<RefChange[]> {
    const after = await readRefs(this.#git);
    const lost: RefChange[] = before.stashes
      .filter(({ commit }) => holdsStash(users, commit) && !holdsStash(after, commit))
      .map(({ commit, message }) => ({ name: STASH, before: commit, stashMessage: message }));
    for (const [name, commit] of before.named) {
      const [theirs, now] = [users.named.get(name), after.named.get(name)];
      if (theirs && now !== commit && !(await this.#keeps(name, now, theirs)))
        lost.push({ name, before: commit, after: now });
    }
    return lost;
  }

  /** Objects also go when git packs them, so git is asked whether any is lacking. */
  async #repairFiles(): Promise<boolean> {
    const { isGutted } = this.#backup;
    const missing = this.#backup.missing(isGutted ? 'all' : 'objects');
    if (missing.length === 0) return false;
    const walk = ['rev-list', '--objects', '--all', '--indexed-objects', '--quiet'];
    if (!isGutted && (await this.#git(walk).catch(() => undefined)) !== undefined) return false;
    await this.#backup.putBack(missing);
    return true;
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
