import fs from 'node:fs';
import path from 'node:path';
import { FEATURE_LIST_FILE, PROGRESS_FILE } from '#shared/features';
import { MIXED_WITH_USERS } from '#shared/long-run';
import type { Checkout } from '../checkout/checkout';
import type { Checkouts } from '../checkout/checkouts';
import { WORK_OF_RUN } from '../checks/suite/suite';
import { putFile } from '../features/files/snapshot';
import { entryAt, HARNESS_PATHS, isAmong } from '../workspace/files/confinement';
import { isInDependencyFolder } from '../workspace/files/dependency-folders';
import { shortId } from '../workspace/git/git-facts';
import type { Repository } from '../workspace/repository/repository';
import { UnlandedCommits } from '../workspace/repository/unlanded-commits';
import type { WorkBase, Worktree } from '../workspace/repository/worktree';
import { type Landed, type LaneFolder, sideBranchOf } from './lane-folder';
import { mergeList } from './merge-list';
import type { ActiveRun } from './parts';
import { LIST_UPDATE, type RunBranch } from './run-branch';
import type { LaneRecord, OpenSession, QueuedWork } from './run-store';
import { statusesAt } from './standing';

const MAX_LISTED = 20;

export const checkoutIdOf = (lane: LaneRecord): string => `lane-${lane.id}`;

/** A lane's own worktree. The user's folder is only read, and changes only by following the branch. */
export class InWorktree implements LaneFolder {
  readonly #active: ActiveRun;
  readonly #lane: LaneRecord;
  readonly #checkouts: Checkouts;
  readonly #branch: RunBranch;
  readonly #worktree: Worktree;
  #checkout?: Checkout;

  constructor(active: ActiveRun, lane: LaneRecord, checkouts: Checkouts, branch: RunBranch) {
    this.#active = active;
    this.#lane = lane;
    this.#checkouts = checkouts;
    this.#branch = branch;
    this.#worktree = checkouts.worktree(checkoutIdOf(lane));
  }

  get checkout(): Checkout {
    if (!this.#checkout) throw new Error('The lane has no checkout yet.');
    return this.#checkout;
  }

  get repository(): Repository {
    return this.#worktree.repository;
  }

  async begin(base?: string): Promise<void> {
    if (this.#lane.work && this.#worktree.exists) await this.resume();
    else await this.#reset(base);
    await this.#loadRecords(this.#lane.queued);
  }

  takeBranch(): Promise<void> {
    return this.#branch.take();
  }

  async resume(): Promise<void> {
    const { stage, work } = this.#lane;
    if (!work || !this.#worktree.exists) {
      if (work)
        this.#active.notify(
          `The checkout of lane ${this.#lane.id} had been removed, so its session starts over.`,
        );
      return this.#reset();
    }
    this.#checkout = await this.#checkouts.open(checkoutIdOf(this.#lane));
    if (work.mergingTo && stage.state !== 'idle') await this.catchUp(stage.session);
  }

  async afterTurn(session: OpenSession): Promise<string | undefined> {
    const keptIn = this.#keptFolderOf(session);
    const dissolved = await this.#worktree.dissolveNewRepositories(keptIn);
    const mixed = await this.checkout.proof.trustFiles(() =>
      this.#worktree.withdrawMixed(this.#base, keptIn),
    );
    const nested = await this.#worktree.withdrawNested(session.startedAt, keptIn);
    const withdrawn = [
      ...mixed.map((file) => ({ path: file, reason: MIXED_WITH_USERS })),
      ...nested.map((file) => ({ path: file, reason: 'lies in a repository of its own' })),
    ];
    session.withdrawn = [
      ...session.withdrawn.filter((old) => !withdrawn.some((now) => now.path === old.path)),
      ...withdrawn,
    ];
    if (withdrawn.length + dissolved.length > 0) session.keptIn = keptIn;
    if (withdrawn.length === 0) return undefined;
    const files = withdrawn
      .map((file) => file.path)
      .slice(0, MAX_LISTED)
      .join(', ');
    return `Relevo took back your changes to ${files}, since no commit could hold them: they overlap changes that the user has not committed, or lie in a nested repository. If the work needs them, use park_feature and ask the user to commit theirs.`;
  }

  async isBehind(): Promise<boolean> {
    return (await this.#branch.tip()) !== this.#base.commit;
  }

  async catchUp(session: OpenSession): Promise<void> {
    const { work, commit: from } = this.#base;
    const { proof, root } = this.checkout;
    const to = (work.mergingTo ??= await this.#branch.tip());
    this.#active.save();
    await proof.stopApp();
    const [base, head] = await Promise.all(
      [from, to].map((commit) => this.repository.textAt(commit, FEATURE_LIST_FILE)),
    );
    const file = path.join(root, FEATURE_LIST_FILE);
    const list = mergeList(
      {
        base,
        head,
        session: fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : undefined,
      },
      proof.identities,
    );
    const ownFiles = new Set([...HARNESS_PATHS, PROGRESS_FILE]);
    // The model cannot edit Relevo's files, so there the head's version stands, and the replay shows whether that will do.
    const conflicts = await proof.trustFiles(() =>
      this.#worktree.catchUp(this.#base, to, {
        except: [FEATURE_LIST_FILE],
        prefersCommit: (name) => isAmong(name, ownFiles),
      }),
    );
    await proof.trustFiles(async () => putFile(root, FEATURE_LIST_FILE, list.text));
    // The user has marked these as failing meanwhile, which deleted the checks that the session's passes rest on.
    const unchecked = proof.features
      .entries()
      .filter(({ key, saved }) => !saved && list.changed.includes(key));
    await proof.features.withdraw(unchecked.map(({ key }) => ({ key, wasClaimed: false })));

    const own = new Set([...list.changed, ...Object.keys(session.tasks)]);
    await proof.features.refresh(proof.features.entries().flatMap(({ key }) => (own.has(key) ? [] : key)));
    const ownBefore = Object.entries(session.before).filter(([key]) => own.has(key));
    session.before = {
      ...statusesAt(proof.features.entries().filter(({ key }) => !own.has(key))),
      ...Object.fromEntries(ownBefore),
    };
    proof.suite.acceptScripts(WORK_OF_RUN);
    if (from !== to) session.merge = { ...(await this.#describeCommits(from, to)), conflicts };
    Object.assign(work, { good: to, mergingTo: undefined, draft: undefined });
    this.#active.save();
  }

  async rollBack(session: OpenSession, message: string): Promise<void> {
    if (!session.isRolledBack) {
      await this.moveToSideBranch(session, message);
      session.isRolledBack = true;
      this.#lane.work = undefined;
      this.#active.save();
    }
    // What the work did to ignored files, a database for instance, goes with the checkout.
    await this.#checkouts.remove(checkoutIdOf(this.#lane));
    this.#checkout = undefined;
    await this.#reset();
  }

  async landedEarlier(): Promise<Landed | undefined> {
    const draft = this.#lane.work?.draft;
    return draft && (await this.#branch.contains(draft.commit)) ? draft : undefined;
  }

  async land(session: OpenSession, message: string): Promise<Landed | undefined> {
    const { work, commit: parent } = this.#base;
    const { commit, leftOut } = await this.#draft(session, message);
    if (!commit) return { leftOut };
    work.draft = { commit, leftOut };
    this.#active.save();
    if (!(await this.#branch.advance(parent, commit))) return undefined;
    this.#handOverSettings();
    return { commit, leftOut };
  }

  async moveToSideBranch(session: OpenSession, message: string): Promise<void> {
    const { commit } = await this.#draft(session, message);
    session.sideBranch = commit && (await this.repository.createBranch(sideBranchOf(session), commit));
  }

  /** Puts the work into a commit on no branch, and its verdicts into a file, so that the folder can be used again. */
  async pack(
    session: OpenSession,
    message: string,
  ): Promise<Pick<QueuedWork, 'base' | 'commit' | 'leftOut'>> {
    const base = this.#base.commit;
    const { commit = base, leftOut } = await this.#draft(session, message);
    await new UnlandedCommits(this.#checkouts.user.root).hold(session.id, commit);
    this.checkout.proof.workRecords.save(this.#active.store.workRecordFile(session.id), session.startedAt);
    this.#handOverSettings();
    return { base, commit, leftOut };
  }

  /** Makes the folder what it was when the work was packed. */
  async unpack(work: QueuedWork): Promise<void> {
    await this.#reset(work.base);
    await this.checkout.proof.trustFiles(() => this.#worktree.applyDraft(work.base, work.commit));
    const { queued } = this.#lane;
    await this.#loadRecords(queued.slice(0, queued.indexOf(work)));
    this.checkout.proof.suite.forget(WORK_OF_RUN);
    await this.#loadRecords([work]);
  }

  end(): void {
    this.#lane.work = undefined;
  }

  async leave(): Promise<void> {
    const { stage, work, queued } = this.#lane;
    const id = checkoutIdOf(this.#lane);
    // What queued work has installed is only here.
    const holdsWork =
      stage.state !== 'idle' || queued.length > 0 || (work && this.#active.run.needsInitializer);
    if (holdsWork) return this.#checkouts.close(id);
    this.end();
    this.#active.save();
    await this.#checkouts.remove(id);
  }

  get #base(): WorkBase & { work: NonNullable<LaneRecord['work']> } {
    const { work } = this.#lane;
    if (!work?.good) throw new Error('The lane has no work.');
    return { commit: work.good, earlier: work.earlier, work };
  }

  async #draft(session: OpenSession, message: string): Promise<Landed> {
    const draft = await this.#worktree.draft(this.#base, { message, secrets: await this.#branch.secrets() });
    this.#keep(session, draft.leftOut);
    return draft;
  }

  async #loadRecords(queued: QueuedWork[]): Promise<void> {
    for (const { session } of queued)
      await this.checkout.proof.workRecords.load(this.#active.store.workRecordFile(session.id));
  }

  async #reset(base?: string): Promise<void> {
    const tip = base ?? (await this.#branch.tip());
    const withUsersChanges = await this.#branch.isUsers();
    // Playwright keeps every request of a tab for as long as it is open, which would be all night.
    this.#checkout?.browser.closeTabs();
    const reset = (): Promise<WorkBase> => this.#worktree.reset(tip, { withUsersChanges });
    const { earlier } = await (this.#checkout?.proof.replaceFiles(reset) ?? reset());
    this.#checkout = await this.#checkouts.open(checkoutIdOf(this.#lane));
    await this.#checkout.proof.features.refresh();
    this.#checkout.proof.suite.adopt(this.#checkouts.user.proof.suite);
    this.#lane.work = { earlier, good: tip };
    this.#active.save();
  }

  async #describeCommits(from: string, to: string): Promise<{ text: string; hasUsersCommits: boolean }> {
    const [commits, changes] = await Promise.all([
      this.repository.commitsBetween(from, to),
      this.repository.changesBetween(from, to),
    ]);
    const landed = new Set(this.#active.run.sessions.map(({ commit }) => commit));
    const lines = [
      ...commits.slice(0, MAX_LISTED).map(({ id, subject }) => `- ${shortId(id)} ${subject}`),
      `Files: ${changes
        .slice(0, MAX_LISTED)
        .map((change) => change.path)
        .join(', ')}. \`git diff ${shortId(from)} ${shortId(to)}\` shows the change.`,
    ];
    return {
      text: lines.join('\n'),
      hasUsersCommits: commits.some(({ id, subject }) => !landed.has(id) && subject !== LIST_UPDATE),
    };
  }

  #keptFolderOf({ number }: OpenSession): string {
    return this.#active.store.keptFolder(this.#active.run, number);
  }

  /** What is in no commit would go with the checkout. */
  #keep(session: OpenSession, leftOut: Landed['leftOut']): void {
    const files = leftOut.map((entry) => entry.path).filter((file) => !isInDependencyFolder(file));
    if (files.length === 0) return;
    session.keptIn = this.#keptFolderOf(session);
    this.#worktree.keep(files, session.keptIn);
  }

  /** The app may need a `.env` that a session wrote, and no commit can carry one. The user's own is never replaced. */
  #handOverSettings(): void {
    const [from, to] = [this.checkout.root, this.#checkouts.user.root];
    for (const name of fs.readdirSync(from).filter((each) => /^\.env(\.local)?$/.test(each))) {
      if (!entryAt(path.join(to, name)) && entryAt(path.join(from, name))?.isFile())
        fs.copyFileSync(path.join(from, name), path.join(to, name), fs.constants.COPYFILE_EXCL);
    }
  }
}
