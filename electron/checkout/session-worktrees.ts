import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { errorMessage } from '#shared/error-message';
import type { WorktreeView } from '#shared/ipc/worktrees';
import { readJsonFile, writeJsonFile } from '../storage/json-file';
import { tryLock } from '../storage/process-lock';
import { Emitter } from '../support/emitter';
import { Mutex } from '../support/mutex';
import { SetupError } from '../support/setup-error';
import { isInDependencyFolder } from '../workspace/files/dependency-folders';
import { BranchMoves } from '../workspace/repository/branch-moves';
import { CommitGraph } from '../workspace/repository/commit-graph';
import { Repository } from '../workspace/repository/repository';
import { obstacleToCopying } from '../workspace/repository/worktree';
import type { Checkout } from './checkout';
import type { Checkouts } from './checkouts';

const BRANCH_PREFIX = 'relevo-work/';
const BRANCH_WORDS = 5;

const recordSchema = z.object({
  version: z.literal(1),
  /** The commit that holds the work so far, or else the one that the worktree began from. */
  tip: z.string(),
  branch: z.string().optional(),
  /** The user's branch at the beginning. Uncommitted changes on any other are not copied in. */
  baseBranch: z.string().optional(),
  /** What the files rest on, while they are on disk. */
  base: z.object({ commit: z.string(), earlier: z.string() }).optional(),
  leftOut: z.array(z.object({ path: z.string(), reason: z.string() })).default([]),
  keptIn: z.string().optional(),
  problem: z.string().optional(),
});
type WorktreeRecord = z.infer<typeof recordSchema>;

interface Parts {
  projectFolder: string;
  dataFolder: string;
  checkouts: Checkouts;
  /** The words for a session's branch, and for its next commit. */
  describe(sessionId: string): { title: string; message: string };
}

const checkoutIdOf = (sessionId: string): string => `session-${sessionId}`;

/** The worktrees of conversations. Each turn's work goes to a branch, so a worktree can be removed and made again. */
export class SessionWorktrees implements AsyncDisposable {
  readonly changed = new Emitter();
  readonly #parts: Parts;
  readonly #repository: Repository;
  readonly #turns = new Mutex();
  /** Held for each worktree that this process has open, so that no other removes it. */
  readonly #locks = new Map<string, Disposable>();

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#repository = new Repository({ root: this.#root, projectFolder: parts.projectFolder });
  }

  has(sessionId: string): boolean {
    return fs.existsSync(this.#fileOf(sessionId));
  }

  async view(sessionId: string): Promise<WorktreeView | undefined> {
    const record = this.#read(sessionId);
    if (!record) return undefined;
    const { base, branch, tip, leftOut, keptIn, problem } = record;
    const head = await this.#repository.head();
    const isMerged = !branch || (await this.#graph.contains('HEAD', tip));
    const mergesInto = isMerged ? undefined : head.branch;
    return { exists: base !== undefined, branch, mergesInto, leftOut, keptIn, problem };
  }

  /** Throws unless the project can be copied. Gives the function that has a new session work in a worktree. */
  async prepare(): Promise<(sessionId: string) => void> {
    const { branch, commit } = (await this.#repository.exists()) ? await this.#repository.head() : {};
    if (!commit)
      throw new SetupError('A worktree begins from a commit, and this folder has none. Commit first.');
    await this.#repository.refuseUnfinished();
    const obstacle = await obstacleToCopying(this.#root, this.#parts.dataFolder);
    if (obstacle) throw new SetupError(`This project cannot have a worktree, because ${obstacle}.`);
    return (sessionId) =>
      this.#write(sessionId, { version: 1, tip: commit, baseBranch: branch, leftOut: [] });
  }

  /** A fork begins with the work so far, in a worktree and on a branch of its own. */
  fork(sessionId: string, forkId: string): void {
    const { tip, baseBranch } = this.#read(sessionId) ?? {};
    if (tip) this.#write(forkId, { version: 1, tip, baseBranch, leftOut: [] });
  }

  /** Gives the checkout that the session works in, and first makes its worktree if that is not there. */
  async open(sessionId: string): Promise<Checkout> {
    if (this.has(sessionId)) await this.#turns.run(() => this.#open(sessionId));
    return this.#parts.checkouts.of(sessionId);
  }

  /** For showing a session, which never copies files. */
  async openIfThere(sessionId: string): Promise<void> {
    if (this.#read(sessionId)?.base) await this.open(sessionId);
  }

  /** Puts the work on the session's branch. A failure is shown with the worktree, which keeps the files. */
  async save(sessionId: string): Promise<void> {
    if (!this.#locks.has(sessionId)) return;
    await this.#turns.run(() =>
      this.#save(sessionId).catch((error: unknown) =>
        this.#update(sessionId, { problem: errorMessage(error) }),
      ),
    );
  }

  /** Into the branch of the user's folder. It is done whole, or throws and has changed nothing. */
  merge(sessionId: string): Promise<void> {
    return this.#turns.run(async () => {
      const { user } = this.#parts.checkouts;
      await this.#save(sessionId);
      const { tip, branch: source } = this.#read(sessionId) ?? {};
      const { branch, commit } = await this.#repository.head();
      if (!tip || !source) throw new SetupError('This session has changed no file yet.');
      if (!branch || !commit) throw new SetupError('Your folder is on no branch. Switch to one first.');
      const merged = await this.#graph.merge(commit, tip, `Merge branch '${source}' into ${branch}`);
      if ('conflicts' in merged) {
        throw new SetupError(
          `${source} and ${branch} conflict in ${merged.conflicts.join(', ')}, so nothing has changed. ` +
            `Run \`git merge ${source}\` in your folder and resolve that, or ask a session there to.`,
        );
      }
      const moves = new BranchMoves(this.#root, this.#repository);
      await user.proof.trustFiles(() => moves.advance({ branch, commit }, merged.commit));
      const checkout = this.#parts.checkouts.of(sessionId);
      if (merged.commit === tip && checkout !== user) await checkout.proof.features.publish();
      user.proof.changed.emit();
      this.changed.emit();
    });
  }

  /** The work goes to its branch first, and what no commit can hold goes to a folder of its own. */
  remove(sessionId: string): Promise<void> {
    return this.#turns.run(async () => {
      const { checkouts, projectFolder } = this.#parts;
      if (!this.#read(sessionId)?.base) return;
      this.#lock(sessionId);
      const id = checkoutIdOf(sessionId);
      await checkouts.close(id);
      await this.#save(sessionId);
      const files = this.#read(sessionId)?.leftOut.map((entry) => entry.path) ?? [];
      const keptIn = path.join(projectFolder, 'worktrees', 'kept', sessionId, String(Date.now()));
      checkouts.worktree(id).keep(files, keptIn);
      this.#update(sessionId, { base: undefined, keptIn: files.length > 0 ? keptIn : undefined });
      await checkouts.remove(id);
      this.#locks.get(sessionId)?.[Symbol.dispose]();
      this.#locks.delete(sessionId);
    });
  }

  /** For a session that has been deleted. Its branch stays. */
  async forget(sessionId: string): Promise<void> {
    await this.remove(sessionId);
    for (const suffix of ['', '.lock']) fs.rmSync(this.#fileOf(sessionId) + suffix, { force: true });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const [sessionId, lock] of this.#locks) {
      await this.save(sessionId);
      lock[Symbol.dispose]();
    }
  }

  get #root(): string {
    return this.#parts.checkouts.user.root;
  }

  /** The project may have had no repository when it was opened. */
  get #graph(): CommitGraph {
    return new CommitGraph(this.#root);
  }

  async #open(sessionId: string): Promise<void> {
    const { checkouts } = this.#parts;
    const record = this.#read(sessionId);
    if (!record || checkouts.of(sessionId) !== checkouts.user) return;
    this.#lock(sessionId);
    const id = checkoutIdOf(sessionId);
    const isNew = !record.base || !checkouts.worktree(id).exists;
    if (isNew) await this.#copy(sessionId, record);
    const checkout = await checkouts.open(id);
    if (isNew) await checkout.proof.features.refresh();
    checkouts.assign(sessionId, checkout);
  }

  /** Once the user's folder has all of the work, the session goes on from what that folder holds now. */
  async #copy(sessionId: string, record: WorktreeRecord): Promise<void> {
    const { branch, commit } = await this.#repository.head();
    const isOutdated = commit && commit !== record.tip && (await this.#graph.contains(commit, record.tip));
    const start = isOutdated ? { tip: commit, baseBranch: branch, branch: undefined } : record;
    const base = await this.#parts.checkouts
      .worktree(checkoutIdOf(sessionId))
      .reset(start.tip, { withUsersChanges: branch === start.baseBranch });
    this.#update(sessionId, { ...start, base, leftOut: [] });
  }

  async #save(sessionId: string): Promise<void> {
    const { checkouts } = this.#parts;
    const record = this.#read(sessionId);
    const worktree = checkouts.worktree(checkoutIdOf(sessionId));
    if (!record?.base || !worktree.exists) return;
    const { title, message } = this.#parts.describe(sessionId);
    const secrets = Object.values(checkouts.user.proof.secrets.all());
    const draft = await worktree.draft(record.base, { message, secrets });
    const tip = await this.#graph.followWith(record.tip, draft.commit ?? record.base.commit, message);
    this.#update(sessionId, {
      tip,
      branch: tip === record.tip && !record.branch ? undefined : await this.#branchAt(tip, record, title),
      leftOut: draft.leftOut.filter((entry) => !isInDependencyFolder(entry.path)),
      problem: undefined,
    });
  }

  /** A branch that the user has moved or checked out is theirs from then on, so later work gets another. */
  async #branchAt(tip: string, { branch, tip: former }: WorktreeRecord, title: string): Promise<string> {
    if (branch && tip === former) return branch;
    const moves = new BranchMoves(this.#root, this.#repository);
    if (branch && (await moves.advanceIfUnused({ branch, commit: former }, tip))) return branch;
    const words = title.toLowerCase().match(/[\p{L}\p{N}]{1,30}/gu) ?? ['session'];
    return this.#repository.createBranch(BRANCH_PREFIX + words.slice(0, BRANCH_WORDS).join('-'), tip);
  }

  #lock(sessionId: string): void {
    const lock = this.#locks.get(sessionId) ?? tryLock(`${this.#fileOf(sessionId)}.lock`);
    if (!lock)
      throw new SetupError('Another Relevo process has this session’s worktree open. Close it there.');
    this.#locks.set(sessionId, lock);
  }

  #fileOf(sessionId: string): string {
    return path.join(this.#parts.projectFolder, 'worktrees', `${path.basename(sessionId)}.json`);
  }

  #read(sessionId: string): WorktreeRecord | undefined {
    return readJsonFile(this.#fileOf(sessionId), recordSchema);
  }

  #write(sessionId: string, record: WorktreeRecord): void {
    writeJsonFile(this.#fileOf(sessionId), record);
    this.changed.emit();
  }

  #update(sessionId: string, changes: Partial<WorktreeRecord>): void {
    const record = this.#read(sessionId);
    if (record) this.#write(sessionId, { ...record, ...changes });
  }
}
