// A user who works in the folder while a run does, and keeps account of all that is theirs.
import { expect } from '@playwright/test';
import type { Folder } from './folder';

export const USERS_FILES = { 'notes.md': 'Notes\n', 'plan.md': 'Plan\n', '.gitignore': 'private.txt\n' };
const MARK = 'by-the-user';

export class User {
  readonly log: string[] = [];
  readonly #folder: Folder;
  readonly #pick: <Item>(items: Item[]) => Item;
  /** Each line is written once, so it can be looked for anywhere. */
  readonly #lines: string[] = [];
  readonly #commits: { id: string; branch: string }[] = [];
  readonly #stashes: string[] = [];
  readonly #branches = ['main'];

  constructor(folder: Folder, pick) {
    this.#folder = folder;
    this.#pick = pick;
  }

  /** Git may refuse, as it would a person, while Relevo holds the index or when changes are in the way. */
  act() {
    const actions = {
      edit: () => this.#append(this.#pick(['notes.md', 'plan.md', 'draft.md', 'private.txt'])),
      stage: () => {
        this.#append('plan.md');
        this.#git('add', 'plan.md');
        this.#append('plan.md');
      },
      commit: () => {
        this.#append('notes.md');
        this.#git('commit', '--quiet', `--message=${MARK}`, 'notes.md');
        const id = this.#git('log', '-1', '--format=%H', `--grep=${MARK}`);
        this.#commits.push({ id, branch: this.#git('branch', '--show-current') });
      },
      stash: () => {
        this.#append('plan.md');
        this.#git('stash', 'push', '--quiet', '--', 'plan.md');
        this.#stashes.unshift(this.#git('rev-parse', 'stash'));
      },
      branch: () => {
        const name = `mine-${this.#branches.length}`;
        this.#git('switch', '--quiet', '--create', name);
        this.#branches.push(name);
      },
      switch: () => this.#git('switch', '--quiet', this.#pick(this.#allBranches())),
    };
    const name = this.#pick(Object.keys(actions));
    try {
      actions[name]();
      this.log.push(name);
    } catch {
      this.log.push(`${name} (refused)`);
    }
  }

  expectNothingLostOrCommitted() {
    const story = this.log.join(', ');
    expect(this.#allBranches(), story).toEqual(expect.arrayContaining(this.#branches));
    expect(this.#git('stash', 'list', '--format=%H').split('\n').filter(Boolean), story).toEqual(
      this.#stashes,
    );
    for (const { id, branch } of this.#commits)
      expect(this.#git('branch', '--format=%(refname:short)', '--contains', id).split('\n'), story).toContain(
        branch,
      );

    const onDisk = ['notes.md', 'plan.md', 'draft.md', 'private.txt'].filter((name) =>
      this.#folder.has(name),
    );
    const kept = [
      ...onDisk.map((name) => this.#folder.read(name)),
      this.#git('log', '--branches', '--patch', `--grep=${MARK}`),
      ...this.#stashes.map((id) => this.#git('show', `${id}:plan.md`)),
    ].join('\n');
    expect(
      this.#lines.filter((line) => !kept.includes(line)),
      story,
    ).toEqual([]);
    const relevos = this.#git(
      'log',
      '--branches',
      '--patch',
      '--unified=0',
      '--format=',
      '--invert-grep',
      `--grep=${MARK}`,
    );
    expect(
      relevos.split('\n').filter((line) => /^[+-]/.test(line) && line.includes(MARK)),
      story,
    ).toEqual([]);
  }

  #allBranches() {
    return this.#git('branch', '--format=%(refname:short)').split('\n');
  }

  #append(name: string) {
    const line = `${MARK} ${this.#lines.length}.`;
    this.#folder.write(name, `${this.#folder.has(name) ? this.#folder.read(name) : ''}${line}\n`);
    this.#lines.push(line);
  }

  #git(...args: string[]) {
    return this.#folder.git(...args).trim();
  }
}
