import { errorMessage } from '#shared/error-message';
import type { Ending, RunActivity, SessionRecord } from '#shared/long-run';
import { unlessAborted } from '../support/abort';
import { SetupError } from '../support/setup-error';
import { Repository } from '../workspace/repository/repository';
import { obstacleToCopying } from '../workspace/repository/worktree';
import { Challenger } from './challenger';
import { Dispatcher } from './dispatcher';
import { describeStartFailure } from './endings';
import { Halt } from './halt';
import { Interruption, type Lane } from './lane';
import { hasRefusedWork, LanePool } from './lane-pool';
import type { ActiveRun, RunProject } from './parts';
import { Head } from './queue/head';
import { MergeQueue } from './queue/merge-queue';
import { RunBranch } from './run-branch';
import { laneSessionsOf } from './run-store';

function endingFor(error: unknown): Ending {
  if (error instanceof Halt) return error.ending;
  return { kind: error instanceof SetupError ? 'blocked' : 'failed', text: errorMessage(error) };
}

/** Keeps the lanes and the merge queue going, until no work is left or a limit is reached. */
export class Scheduler {
  readonly #active: ActiveRun;
  readonly #project: RunProject;
  readonly #repository: Repository;
  readonly #branch: RunBranch;
  readonly #head: Head;
  readonly #queue: MergeQueue;
  readonly #challenger: Challenger;
  readonly #pool: LanePool;
  readonly #dispatcher: Dispatcher;

  constructor(active: ActiveRun, project: RunProject, onClosed: (record: SessionRecord) => void) {
    const { checkouts } = project;
    this.#active = active;
    this.#project = project;
    this.#repository = new Repository(project);
    this.#branch = new RunBranch(active, checkouts.user, this.#repository);
    this.#head = new Head(active, checkouts.user);
    this.#head.closed.on((record) => {
      if (this.#dispatcher.mayPlantFaults) this.#challenger.add(record.gained);
      onClosed(record);
    });
    const parts = { active, project, repository: this.#repository, branch: this.#branch, head: this.#head };
    this.#pool = new LanePool(parts);
    this.#queue = new MergeQueue({ ...parts, onError: (error) => this.#stopFor(error) });
    this.#dispatcher = new Dispatcher({
      ...parts,
      pool: this.#pool,
      queue: this.#queue,
      onOpened: (lane) => this.#start(lane),
    });
    this.#challenger = new Challenger({
      active,
      checkouts,
      branch: this.#branch,
      isWaitingForModel: () => {
        const open = laneSessionsOf(active.run);
        return (
          this.#queue.isEmpty &&
          open.length > 0 &&
          open.every(({ id }) => project.sessions.isWaitingForModel(id))
        );
      },
    });
  }

  get lanes(): Lane[] {
    return this.#pool.lanes;
  }

  get queueActivity(): RunActivity | undefined {
    return this.#queue.activity;
  }

  /** Never throws. An open session stays in its lane, and goes on at the resume. */
  async drive(): Promise<Ending> {
    const { signal } = this.#active;
    const ending = await this.#schedule().catch((error: unknown) => {
      this.#stopFor(error);
      return endingFor(signal.reason);
    });
    await Promise.all([...this.#pool.working.values(), this.#challenger[Symbol.asyncDispose]()]);
    try {
      await this.#queue[Symbol.asyncDispose]();
      await this.#project.checkouts.removeAbandoned();
      for (const lane of this.lanes) await lane.folder.leave();
      this.#active.run.lanes = this.#active.run.lanes.filter(
        ({ stage, work, queued }) => stage.state !== 'idle' || work || queued.length > 0,
      );
      const { text, startFailure } = await this.#lookAtUsersFolder();
      return {
        ...ending,
        text: [ending.text, text].filter(Boolean).join(' '),
        cause: ending.text,
        startFailure,
      };
    } catch (error) {
      return endingFor(error);
    }
  }

  /** Whatever stops one lane stops them all, and the first cause is the run's. */
  #stopFor(error: unknown): void {
    const { kind, text } = endingFor(error);
    this.#active.halt(new Halt(kind, text));
  }

  async #schedule(): Promise<Ending> {
    const { run, signal } = this.#active;
    await this.#prepare();
    for (;;) {
      signal.throwIfAborted();
      const { promise: queueChanged, resolve } = Promise.withResolvers<void>();
      using _listener = this.#queue.changed.on(resolve);
      await this.#giveBackRefused();
      const closed = run.sessions.length;
      const ending = this.#pool.hasRoom
        ? await this.#head.whileStill(() => this.#dispatcher.openNext())
        : undefined;
      if (run.sessions.length > closed || (!ending && this.#pool.hasRoom)) continue;
      if (this.#pool.working.size > 0 || !this.#queue.isEmpty)
        await unlessAborted(Promise.race([queueChanged, ...this.#pool.working.values()]), signal);
      else if (ending) return ending;
    }
  }

  async #giveBackRefused(): Promise<void> {
    for (const lane of this.lanes.filter(({ record }) => hasRefusedWork(record))) {
      await lane.interrupt(this.#pool.working.get(lane));
      this.#active.signal.throwIfAborted();
      await this.#head.whileStill(() => this.#queue.giveBack(lane));
      this.#start(lane);
    }
  }

  async #prepare(): Promise<void> {
    const { run } = this.#active;
    const { root, host, checkouts } = this.#project;
    await this.#branch.prepare();
    const obstacle = run.inPlace ? undefined : await obstacleToCopying(root, host.dataFolder);
    if (run.inPlace || obstacle) this.#pool.workInPlace(obstacle);
    // It may hold a port that the lanes' copies of the app need.
    else await checkouts.user.proof.stopApp();
    const nested = await this.#repository.nested(root);
    if (nested.length > 0)
      this.#active.notify(
        `The run cannot commit work in ${nested.join(', ')}, since each is a repository of its own.`,
      );

    this.#pool.restore();
    for (const lane of this.lanes.filter(({ record }) => record.stage.state !== 'idle' || record.inPlace))
      await lane.resume();
    await this.#queue.resume();
    for (const lane of this.lanes)
      if (lane.record.stage.state !== 'idle' && !hasRefusedWork(lane.record)) this.#start(lane);
  }

  #start(lane: Lane): void {
    const finish = async (): Promise<void> => {
      while (lane.record.stage.state !== 'idle') {
        await lane.work((session) => Boolean(session.refusal) || this.#queue.mayTake(lane, session));
        await this.#queue.land(lane);
      }
    };
    const done = finish().catch((error: unknown) => {
      if (!(error instanceof Interruption)) this.#stopFor(error);
    });
    this.#pool.working.set(
      lane,
      done.finally(() => this.#pool.working.delete(lane)),
    );
  }

  /** A lane has installed its own dependencies, so the user's folder may lack some. */
  async #lookAtUsersFolder(): Promise<Partial<Pick<Ending, 'text' | 'startFailure'>>> {
    const { signal } = this.#active;
    if (!this.#head.hasLanded || this.#pool.inPlace) return {};
    await this.#branch.bringFolderAlong();
    const elsewhere = await this.#branch.describeFolder();
    if (elsewhere || signal.aborted) return { text: elsewhere };
    this.lanes[0]?.show({
      text: 'Starting the app in your own folder, which may first install its dependencies',
    });
    const cause = await this.#project.checkouts.user.proof
      .startApp(signal)
      .then(() => undefined, errorMessage);
    return cause && !signal.aborted
      ? { text: describeStartFailure(cause), startFailure: { at: Date.now(), message: cause } }
      : {};
  }
}
