import path from 'node:path';
import type { LoggedEvent } from '#shared/events';
import { FEATURE_LIST_FILE, PROGRESS_FILE } from '#shared/features';
import type { Checkout } from '../checkout/checkout';
import type { Sessions } from '../sessions/sessions';
import { entryAt, HARNESS_PATHS } from '../workspace/files/confinement';
import type { CommitOptions, Repository } from '../workspace/repository/repository';
import { Halt } from './halt';
import { type Landed, type LaneFolder, sideBranchOf } from './lane-folder';
import type { ActiveRun } from './parts';
import { LIST_UPDATE, type RunBranch } from './run-branch';
import type { LaneRecord, OpenSession } from './run-store';

type Checkpoint = Extract<LoggedEvent, { type: 'checkpoint' }>;

interface Parts {
  active: ActiveRun;
  lane: LaneRecord;
  checkout: Checkout;
  repository: Repository;
  branch: RunBranch;
  sessions: Pick<Sessions, 'eventsOf'>;
}

/** Some file systems keep whole seconds only, so the span begins a second early. */
function wasWrittenIn(file: string, fromMs = Infinity, toMs = 0): boolean {
  const at = Math.floor(entryAt(file)?.mtimeMs ?? Infinity);
  return at > fromMs - 1000 && at <= toMs;
}

/** A lane in the user's own folder, for an app that does not run from a copy. It tells their changes from its own as well as it can. */
export class InPlace implements LaneFolder {
  readonly checkout: Checkout;
  readonly repository: Repository;
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.checkout = parts.checkout;
    this.repository = parts.repository;
  }

  /** It comes before the app starts, since that may write a lock file or the like, which is no change of the user's. */
  async begin(): Promise<void> {
    const { lane, active } = this.#parts;
    lane.work ??= { earlier: await this.repository.recordEarlierChanges([PROGRESS_FILE]) };
    active.save();
  }

  async takeBranch(): Promise<void> {
    const { lane, active, branch } = this.#parts;
    await branch.take();
    await this.#refuseOtherBranch();
    // The user's edits to the list and the checks go in first, or a rollback would take them along.
    if (lane.stage.state === 'idle' && !active.run.needsInitializer)
      await this.repository.commit({ ...(await this.#commitOptions(LIST_UPDATE)), only: HARNESS_PATHS });
    if (lane.work) lane.work.good = (await this.repository.head()).commit;
    active.save();
  }

  /** Files that have changed while the run stood still are the user's, unless the session had changed them too. */
  async resume(): Promise<void> {
    const { lane, active, sessions } = this.#parts;
    const { work, stage } = lane;
    if (!work) return this.begin();
    const events = stage.state === 'idle' ? [] : sessions.eventsOf(stage.session.id);
    const logged = events.filter((event) => event.type === 'checkpoint');
    const [first, last] = [logged.at(0)?.id, work.leftAt ?? logged.at(-1)?.id];
    // After a crash in the middle of a call, what has changed since is most likely that call's doing.
    const lastCall = work.leftAt ? undefined : events.findLast(({ type }) => type.startsWith('tool_'));
    if (last && lastCall?.type !== 'tool_decided' && stage.state !== 'landing') {
      // The checkpoint after a call is taken in the background, so a crash may have come before it.
      const isOfLastCall = (file: string): boolean =>
        wasWrittenIn(path.join(this.checkout.root, file), logged.at(-1)?.at, lastCall?.at);
      const since = (await this.#changed(last)).filter((file) => !isOfLastCall(file));
      await this.#noteAsUsers(since, await this.#changed(first ?? last, last));
    }
    work.leftAt = undefined;
    active.save();
    if (stage.state === 'idle') return;
    await this.#refuseOtherBranch();
    await this.#parts.branch.take();
    // What the user has committed meanwhile is the new ground.
    if (stage.state !== 'landing' || (await this.#wasMovedByUser())) await this.takeBranch();
  }

  /** What changed between the turn's calls is the user's. */
  async afterTurn(session: OpenSession): Promise<undefined> {
    const { sessions } = this.#parts;
    await this.#refuseOtherBranch();
    const logged = sessions.eventsOf(session.id).filter((event) => event.type === 'checkpoint');
    const points: Pick<Checkpoint, 'id' | 'callId'>[] = [
      ...logged.slice(
        Math.max(
          0,
          logged.findLastIndex(({ messageSeq }) => messageSeq !== undefined),
        ),
      ),
      { id: await this.checkout.checkpoints.take() },
    ];
    const changedIn = async (ofCalls: boolean): Promise<string[]> => {
      const files: string[] = [];
      for (const [index, { id, callId }] of points.entries()) {
        const from = points[index - 1]?.id ?? id;
        if (from !== id && ofCalls === (callId !== undefined)) files.push(...(await this.#changed(from, id)));
      }
      return files;
    };
    const users = await changedIn(false);
    const earlierTurns = logged[0] && points[0] ? await this.#changed(logged[0].id, points[0].id) : [];
    if (users.length > 0) await this.#noteAsUsers(users, [...earlierTurns, ...(await changedIn(true))]);
  }

  /** The files are the user's too, so they hold whatever the user has committed. */
  isBehind(): Promise<boolean> {
    return Promise.resolve(false);
  }

  catchUp(): Promise<void> {
    return Promise.resolve();
  }

  /** The list stays, since the user may have edited it, and so do the notes and the checks that the user wrote, changed or deleted. */
  async rollBack(session: OpenSession, message: string): Promise<void> {
    const { lane, active } = this.#parts;
    const { proof } = this.checkout;
    const good = lane.work?.good;
    if (!good || session.isRolledBack) return;
    await this.#refuseOtherBranch();
    if (await this.#wasMovedByUser()) {
      throw new Halt(
        'blocked',
        `Session ${session.number} has to be rolled back, but you have moved ${active.run.branch} since it began, so Relevo has stopped and changed nothing. ` +
          'Resume to keep your commits and roll back only what is uncommitted.',
      );
    }
    const usersChecks = proof.features
      .entries()
      .flatMap(({ saved }) => (saved?.check.author === 'user' ? saved.path : []));
    await proof.stopApp();
    const keep = [
      FEATURE_LIST_FILE,
      PROGRESS_FILE,
      ...usersChecks,
      ...proof.userEdits.filesEditedSince(session.startedAt),
    ];
    const options = await this.#commitOptions(message);
    const { branch, takenBack } = await proof.trustFiles(() =>
      this.repository.rollBack({
        ...options,
        good,
        branch: sideBranchOf(session),
        keep,
      }),
    );
    Object.assign(session, { sideBranch: branch, takenBack, isRolledBack: true });
    active.save();
  }

  /** Committing twice does no harm here. */
  landedEarlier(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  async land(_session: OpenSession, message: string): Promise<Landed> {
    await this.#refuseOtherBranch();
    await this.#parts.branch.untilGitIsFree();
    const { leftOut } = await this.repository.commit(await this.#commitOptions(message));
    const { commit } = await this.repository.head();
    return { leftOut, commit: commit === this.#parts.lane.work?.good ? undefined : commit };
  }

  end(): void {
    const { lane, active } = this.#parts;
    const { work } = lane;
    lane.work = undefined;
    active.save();
    if (work) this.repository.forgetEarlierChanges(work.earlier);
  }

  async leave(): Promise<void> {
    const { lane, active } = this.#parts;
    this.checkout.proof.phase.run = undefined;
    if (lane.stage.state === 'idle' && !active.run.needsInitializer) this.end();
    if (lane.work) lane.work.leftAt ??= await this.checkout.checkpoints.take().catch(() => undefined);
  }

  async #commitOptions(message: string): Promise<CommitOptions> {
    return { message, earlier: this.#parts.lane.work?.earlier, secrets: await this.#parts.branch.secrets() };
  }

  async #changed(from: string, to?: string): Promise<string[]> {
    return (await this.checkout.checkpoints.changes(from, to).catch(() => [])).map((change) => change.path);
  }

  async #noteAsUsers(files: string[], ownFiles: string[]): Promise<void> {
    const { work } = this.#parts.lane;
    const own = new Set([PROGRESS_FILE, ...ownFiles]);
    if (work)
      await this.repository.addEarlierChanges(
        work.earlier,
        files.filter((file) => !own.has(file)),
      );
  }

  async #wasMovedByUser(): Promise<boolean> {
    const { lane, active } = this.#parts;
    const [good, { branch }] = [lane.work?.good, active.run];
    return good !== undefined && branch !== undefined && this.repository.wasMovedByUser(branch, good);
  }

  async #refuseOtherBranch(): Promise<void> {
    const { branch } = this.#parts.active.run;
    const now = await this.repository.head();
    if (branch === undefined || now.branch === branch) return;
    throw new Halt(
      'blocked',
      `The run works in your folder, on the branch ${branch}, and the folder is now on ${now.branch ?? 'no branch'}. ` +
        'Relevo has stopped and moved nothing. What the session has not committed is still in the files: switch back, and resume.',
    );
  }
}
