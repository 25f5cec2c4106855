import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { powerSaveBlocker } from 'electron';
import { errorMessage } from '#shared/error-message';
import {
  type Ending,
  type LaneView,
  type OpenSessionView,
  type RunLimits,
  type RunRequest,
  type RunView,
  type SessionRecord,
  uncommittedWork,
} from '#shared/long-run';
import { Emitter } from '../support/emitter';
import { SetupError } from '../support/setup-error';
import { Repository } from '../workspace/repository/repository';
import { mayWorkAlone, NEEDS_PERMISSION } from './dispatcher';
import { Halt } from './halt';
import { checkoutIdOf } from './in-worktree';
import { FOLDER_IS_BUSY } from './lane-pool';
import { budgetOf } from './limits';
import { type ActiveRun, isFolderBusy, type RunProject } from './parts';
import { newRun, resumedOrNewRun, resumedRun } from './plan';
import { Reports } from './report/reports';
import { BranchReview } from './review/branch-review';
import { nextModelOf, openSessionsOf, type Run, RunStore, spentBy, usedOfLimits } from './run-store';
import { Scheduler } from './scheduler';

const ANSWER_WITHIN_MS = 5 * 60_000;
const WATCH_INTERVAL_MS = 1000;
/** Another process takes the lock for a moment whenever it looks whether the run is alive. */
const LOCK_TRIES = 5;
const MAX_REFUSED = 100;
const LOCK_RETRY_MS = 40;

/** Resolves once the run is under way. Whatever stops it from starting is thrown. */
type Started = Promise<{ ended: Promise<Ending> }>;

/** One project's long run. Only the process that holds its lock drives it; any other may look on. */
export class LongRun implements AsyncDisposable {
  readonly changed: Emitter;
  readonly started = new Emitter();
  readonly sessionClosed = new Emitter<SessionRecord>();
  readonly notified = new Emitter<string>();
  readonly ended = new Emitter<Ending>();
  readonly reports: Reports;
  readonly review: BranchReview;
  readonly #project: RunProject;
  readonly #store: RunStore;
  readonly #repository: Repository;
  #driving?: { active: ActiveRun; scheduler: Scheduler; ended: Promise<Ending>; tick(): void };

  constructor(project: RunProject) {
    this.#project = project;
    this.#store = new RunStore(project.projectFolder);
    this.#repository = new Repository(project);
    this.changed = this.#store.changed;
    this.reports = new Reports(project, this.#store, () => this.view());
    this.review = new BranchReview({
      project,
      store: this.#store,
      reports: this.reports,
      lock: () => this.#lock(),
    });
  }

  get isRunning(): boolean {
    return this.#driving !== undefined;
  }

  /** As it is stored, and undefined before the first run. `reports.present` brings it up to date. */
  view(): RunView | undefined {
    this.#driving?.tick();
    const run = this.#driving?.active.run ?? this.#store.load();
    if (!run) return undefined;
    const { goal, branch, startedAt, activeMs, limits, passingAtStart, sessions, ending } = run;
    const [open] = openSessionsOf(run);
    const lanes = this.#viewOfLanes(run);
    return {
      goal,
      branch,
      startedAt,
      activeMs,
      limits,
      passingAtStart,
      sessions,
      status: this.#driving ? 'running' : (ending?.kind ?? this.#statusWithoutEnding()),
      reason: ending?.text,
      costUsd: spentBy(run),
      unpriced: [...sessions, ...openSessionsOf(run)].some(({ unpriced }) => unpriced),
      used: usedOfLimits(run),
      open: open && { id: open.id, number: open.number, title: open.title },
      activity: lanes.find(({ activity }) => activity)?.activity ?? this.#driving?.scheduler.queueActivity,
      lanes,
      laneCount: run.laneCount,
      queueActivity: this.#driving?.scheduler.queueActivity,
      inPlace: run.inPlace,
      baseBranch: run.baseBranch,
      features: run.features,
      partial: run.partial,
      notices: run.notices,
      refused: run.refused,
      inTheWay: run.waiting?.cause || undefined,
      note: this.#store.note,
    };
  }

  mayWorkAlone(): Promise<boolean> {
    return mayWorkAlone(this.#project);
  }

  start(request: RunRequest): Started {
    return this.#begin((former) => newRun(this.#project.checkouts.user, request, former));
  }

  resume(limits?: RunLimits, laneCount?: number): Started {
    return this.#begin((former) => resumedRun(former, limits, laneCount));
  }

  resumeOrStart(request: RunRequest): Started {
    const { checkouts, host } = this.#project;
    return this.#begin((former) =>
      resumedOrNewRun(checkouts.user, request, former, host.crashLog.hasCrashed),
    );
  }

  /** Stops at once. The open session goes on from the same point at the resume. */
  async pause(reason = 'You paused the run.'): Promise<void> {
    this.#driving?.active.halt(new Halt('paused', reason));
    await this.#driving?.ended;
  }

  /** What a resume would go on with. Undefined for the default. */
  nextModel(): string | undefined {
    const run = this.#store.load();
    return run && nextModelOf(run, this.#project.sessions);
  }

  leaveNote(text: string): void {
    this.#store.note = text;
  }

  /** Makes `changed` also tell of a run that another process drives. */
  watch(): Disposable {
    const listener = (): void => this.changed.emit();
    fs.watchFile(this.#store.file, { interval: WATCH_INTERVAL_MS, persistent: false }, listener);
    return { [Symbol.dispose]: () => fs.unwatchFile(this.#store.file, listener) };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([this.pause('Relevo was closed.'), this.review.stop()]);
  }

  #viewOfLanes({ lanes }: Run): LaneView[] {
    return lanes.map((lane) => {
      const { id, inPlace, stage } = lane;
      const session = stage.state === 'idle' ? undefined : stage.session;
      return {
        id,
        inPlace,
        checkout: inPlace ? this.#project.checkouts.user.id : checkoutIdOf(lane),
        state: stage.state,
        session: session && viewOf(session),
        isSentBack: Boolean(session?.refusal),
        queued: lane.queued.map((work) => ({ ...viewOf(work.session), gained: work.gained })),
        activity: this.#driving?.scheduler.lanes.find(({ record }) => record.id === id)?.activity,
      };
    });
  }

  #statusWithoutEnding(): RunView['status'] {
    using free = this.#store.tryLock();
    return free ? 'interrupted' : 'elsewhere';
  }

  async #lock(): Promise<Disposable> {
    for (let tries = 0; tries < LOCK_TRIES; tries++) {
      const lock = this.#store.tryLock();
      if (lock) return lock;
      await sleep(LOCK_RETRY_MS);
    }
    throw new SetupError('A long run is already under way in this folder. Wait for it, or pause it first.');
  }

  async #begin(plan: (former: Run | undefined) => Run): Started {
    using held = new DisposableStack();
    held.use(await this.#lock());
    if (!(await this.mayWorkAlone())) throw new SetupError(NEEDS_PERMISSION);
    if (await this.#repository.exists()) await this.#repository.refuseUnfinished();
    const former = this.#store.load();
    const run = plan(former);
    const needsFolder = run.inPlace || run.lanes.some((lane) => lane.inPlace);
    if (needsFolder && isFolderBusy(this.#project)) throw new SetupError(FOLDER_IS_BUSY);
    if (former && former.startedAt !== run.startedAt) await this.reports.keepIfDue(former);
    this.#store.save(run);

    const stop = new AbortController();
    // This clock stands still while the machine sleeps.
    const zeroMs = performance.now() - run.activeMs;
    const tick = (): void => void (run.activeMs = performance.now() - zeroMs);
    const save = (): void => {
      tick();
      this.#store.save(run);
    };
    const active: ActiveRun = {
      run,
      save,
      store: this.#store,
      budget: budgetOf(run),
      signal: stop.signal,
      halt: (halt) => stop.abort(halt),
      notify: (text) => {
        if (run.notices.includes(text)) return;
        run.notices.push(text);
        save();
        this.notified.emit(text);
      },
    };
    const scheduler = new Scheduler(active, this.#project, (record) => this.sessionClosed.emit(record));
    held.use(this.#takeOver());
    held.use(
      this.#project.network.refused.on((address) => {
        if (!run.refused?.includes(address) && (run.refused ??= []).length < MAX_REFUSED)
          run.refused?.push(address);
      }),
    );
    const owned = held.move();
    const ended = scheduler.drive().then(async (reached) => {
      const ending = saveEnding(active, reached);
      // The next run tries again before it takes this one's place, and then says what is wrong.
      await this.reports.keepIfDue(run).catch(() => undefined);
      owned.dispose();
      this.#driving = undefined;
      this.changed.emit();
      this.ended.emit(ending);
      return ending;
    });
    this.#driving = { active, scheduler, ended, tick };
    this.changed.emit();
    this.started.emit();
    return { ended };
  }

  /** Readies the project for work that nobody watches. */
  #takeOver(): Disposable {
    const { permissions } = this.#project;
    const awake = powerSaveBlocker.start('prevent-app-suspension');
    permissions.answerWithinMs = ANSWER_WITHIN_MS;
    return {
      [Symbol.dispose]() {
        powerSaveBlocker.stop(awake);
        permissions.answerWithinMs = undefined;
      },
    };
  }
}

function viewOf({ id, number, title, costUsd, unpriced }: OpenSessionView): OpenSessionView {
  return { id, number, title, costUsd, unpriced };
}

function saveEnding(active: ActiveRun, ending: Ending): Ending {
  const { run } = active;
  try {
    run.ending = { ...ending, text: [ending.text, uncommittedWork(run.sessions)].filter(Boolean).join(' ') };
    active.save();
    return run.ending;
  } catch (error) {
    return { kind: 'failed', text: errorMessage(error) };
  }
}
