import { countFeatures, partialAmong } from '#shared/features';
import { type SessionRecord, sessionRecordSchema } from '#shared/long-run';
import type { Checkout } from '../checkout/checkout';
import type { Checkouts } from '../checkout/checkouts';
import { describeGroups } from '../checks/failure-groups';
import { WORK_OF_RUN } from '../checks/suite/suite';
import { Mutex } from '../support/mutex';
import { Halt } from './halt';
import { failuresAmong } from './inspection';
import type { Lane } from './lane';
import type { Landed } from './lane-folder';
import { paragraphs } from './opening';
import type { ActiveRun } from './parts';
import { appendEntry } from './progress-file';
import type { RunBranch } from './run-branch';
import type { Judgement, OpenSession } from './run-store';
import { isGainOf, isNewTo, passedBefore } from './standing';
import { describeWork } from './summary';

interface Parts {
  active: ActiveRun;
  branch: RunBranch;
  checkouts: Checkouts;
  onClosed(record: SessionRecord): void;
}

/**
 * Lands one piece of work at a time, and only once every proven check has passed on it together with all that landed
 * before. Nothing else moves the run's branch. After a crash a landing starts over, so each step can be done twice.
 */
export class MergeQueue {
  readonly #parts: Parts;
  readonly #turns = new Mutex();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Nothing lands while `work` looks at the head of the branch. */
  whileStill<Value>(work: () => Promise<Value>): Promise<Value> {
    return this.#turns.run(work);
  }

  /** Closes the lane's session, unless the merged code sends it back to the model. */
  land(lane: Lane): Promise<void> {
    return this.#turns.run(async () => {
      for (let { stage } = lane.record; stage.state === 'landing'; stage = lane.record.stage) {
        this.#parts.active.signal.throwIfAborted();
        const { session, turn, judgement } = stage;
        const earlier = await lane.folder.landedEarlier();
        // An initializer that has failed leaves its work to the next, uncommitted.
        const landed =
          earlier ??
          (session.kind === 'initializer' && judgement.result === 'failed' ? { leftOut: [] } : undefined);
        if (landed) return this.#close(lane, session, judgement, landed);
        if (judgement.result !== 'set_aside' && (await lane.folder.isBehind())) {
          if (judgement.failed.length === 0) session.reminders = { unfinished: 0, broken: 0 };
          lane.enter({ state: 'checking', session, turn });
          lane.show({ text: 'Merging what has landed meanwhile' });
          await lane.folder.catchUp(session);
          await lane.check(
            session,
            turn,
            session.merge?.hasUsersCommits ? () => this.#excuse(lane, session) : undefined,
          );
        } else await this.#commit(lane, session, judgement);
      }
    });
  }

  /** Makes the verdicts of a checkout that is at the head of the branch the project's. */
  async publish({ proof }: Checkout): Promise<void> {
    const { checkouts, active } = this.#parts;
    await proof.features.publish();
    checkouts.user.proof.suite.adopt(proof.suite);
    checkouts.user.proof.changed.emit();
    const { passing, total } = proof.features.counts();
    active.run.features = { passing, total };
    active.run.partial = partialAmong(proof.features.entries());
  }

  /** What a commit of the user's has broken fails at the head too, and is not the session's doing. */
  async #excuse(lane: Lane, session: OpenSession): Promise<void> {
    const { checkouts, branch, active } = this.#parts;
    const head = lane.record.work?.good ?? (await branch.tip());
    await using scratch = await checkouts.scratch(head, { withUsersChanges: await branch.isUsers() });
    const { proof } = scratch.checkout;
    // An app with fixed ports can run only once.
    await lane.folder.checkout.proof.stopApp();
    await proof.features.refresh();
    const { failures } = await lane.inspector.inspect(scratch.checkout);
    for (const { key } of failures.flatMap(({ features }) => features)) session.before[key] = 'regressed';
    const { command } = proof.suite;
    if (command)
      lane.folder.checkout.proof.suite.rebase(WORK_OF_RUN, await proof.suite.run(command, active.signal));
    await this.publish(scratch.checkout);
  }

  async #commit(lane: Lane, session: OpenSession, judgement: Judgement): Promise<void> {
    const isRolledBack = judgement.result === 'set_aside';
    if (isRolledBack) {
      lane.show({ text: 'Rolling the work back' });
      // This comes first, since a lane's own records go with its work.
      const { suite } = lane.folder.checkout.proof;
      suite.revertTo(WORK_OF_RUN);
      this.#parts.checkouts.user.proof.suite.adopt(suite);
      await lane.folder.rollBack(session, paragraphs(`Rolled back: ${session.title}`, judgement.cause));
    }
    const { checkout } = lane.folder;
    const { features } = checkout.proof;
    if (lane.record.inPlace || !isRolledBack) await withdrawLostProofs(checkout, session, isRolledBack);
    const damage = isRolledBack && lane.record.inPlace ? await findLastingDamage(lane, session) : undefined;
    const listed = new Set(features.entries().map(({ key }) => key));
    for (const key of judgement.failed.filter((each) => listed.has(each)))
      await features.failAttempt(key, judgement.cause ?? '', session.tasks[key]);

    lane.show({ text: 'Committing' });
    const { subject, body } = describeWork(session, judgement, features.entries());
    const redact = checkout.proof.secrets.redactor('source');
    appendEntry(checkout.workspace, { ...session, at: judgement.endedAt, body: redact(body) });
    const landed = await lane.folder.land(session, redact(paragraphs(subject, body)));
    if (!landed) return;
    await this.#close(lane, session, judgement, landed);
    if (damage) throw new Halt('failed', damage);
  }

  async #close(
    lane: Lane,
    session: OpenSession,
    judgement: Judgement,
    { commit, leftOut }: Landed,
  ): Promise<void> {
    const { active } = this.#parts;
    const { run } = active;
    const { checkout } = lane.folder;
    const { features } = checkout.proof;
    const entries = features.entries();
    const isUnfinished = session.kind === 'initializer' && judgement.result === 'failed';
    if (!isUnfinished) await this.publish(checkout);
    const record = sessionRecordSchema.parse({
      ...session,
      ...judgement,
      ...countFeatures(entries),
      lane: lane.record.id,
      given: Object.keys(session.tasks),
      activeMs: session.openedAtActiveMs === undefined ? undefined : run.activeMs - session.openedAtActiveMs,
      gained:
        judgement.result === 'set_aside'
          ? []
          : entries.filter((entry) => isGainOf(session, entry)).map(({ key }) => key),
      commit,
      leftOut: [...session.withdrawn, ...leftOut],
    });
    run.sessions.push(record);
    if (record.result === 'planned') run.needsInitializer = false;
    // One save closes the session and ends its work, so that a crash cannot come between.
    lane.record.stage = { state: 'idle' };
    if (!isUnfinished) lane.folder.end();
    active.save();
    lane.release(session);
    const keys = Object.keys(session.tasks);
    for (const key of keys) await features.addCost(key, session.costUsd / keys.length);
    this.#parts.onClosed(record);
  }
}

/** A proof from this session does not stand if its work has gone, or if the session itself broke it again. */
async function withdrawLostProofs(
  { proof }: Checkout,
  session: OpenSession,
  isRolledBack: boolean,
): Promise<void> {
  const { features, userEdits } = proof;
  const entries = features.entries();
  const lost = entries.filter(({ key, status, record }) => {
    const isLost = isRolledBack ? (record.lastPassed?.at ?? 0) >= session.startedAt : status === 'regressed';
    return isLost && isNewTo(session, key);
  });
  await features.withdraw(lost.map(({ key }) => ({ key, wasClaimed: session.before[key] === 'claimed' })));
  if (!isRolledBack) return;
  // The scripts are back as they were when these checks passed, whatever was accepted since.
  for (const { key, saved } of entries)
    if (saved?.check.command && passedBefore(session, key)) await userEdits.acceptScripts(key);
}

/** In place, a rollback cannot undo what the work did outside the files, to a database for instance. */
async function findLastingDamage(lane: Lane, session: OpenSession): Promise<string | undefined> {
  const inspection = await lane.inspector.inspect(lane.folder.checkout);
  const cause =
    inspection.error ?? describeGroups(failuresAmong(inspection, (key) => passedBefore(session, key)));
  const aside =
    session.sideBranch && `The work of session ${session.number} is on the branch ${session.sideBranch}.`;
  return cause ? paragraphs('The app fails even on the last good commit.', aside, cause) : undefined;
}
