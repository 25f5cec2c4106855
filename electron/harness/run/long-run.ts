import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { powerSaveBlocker } from 'electron';
import { errorMessage } from '#shared/error-message';
import {
  type Ending,
  type RunActivity,
  type RunLimits,
  type RunRequest,
  type RunView,
  type SessionRecord,
  uncommittedWork,
} from '#shared/long-run';
import type { RunReport } from '#shared/report/report';
import { Emitter } from '../../support/emitter';
import { SetupError } from '../../support/setup-error';
import { Repository } from '../../workspace/repository/repository';
import { gatherReport } from '../report/gather';
import { drive, mayWorkAlone, NEEDS_LEAVE } from './drive';
import { Halt } from './halt';
import type { RunOptions, Stretch } from './parts';
import { newRun, resumedOrNewRun, resumedRun } from './plan';
import { type Run, RunStore, spentBy, usedOfLimits } from './run-store';
import { leaveWork } from './work-tree';

const ANSWER_WITHIN_MS = 5 * 60_000;
const WATCH_INTERVAL_MS = 1000;
/** Another process takes the lock for a moment whenever it looks whether the run is alive. */
const LOCK_TRIES = 5;
const LOCK_RETRY_MS = 40;

/** Resolves once the run is under way. Whatever stops it from starting is thrown. */
type Started = Promise<{ ended: Promise<Ending> }>;

/** One project's long run. Only the process that holds its lock drives it; any other may look on. */
export class LongRun implements AsyncDisposable {
  readonly changed: Emitter;
  readonly started = new Emitter();
  readonly sessionClosed = new Emitter<SessionRecord>();
  readonly ended = new Emitter<Ending>();
  readonly #project: RunOptions;
  readonly #store: RunStore;
  readonly #repository: Repository;
  #driving?: { stretch: Stretch; ended: Promise<Ending>; tick(): void };
  #activity?: RunActivity;

  constructor(project: RunOptions) {
    this.#project = project;
    this.#store = new RunStore(project.projectFolder);
    this.#repository = new Repository(project);
    this.changed = this.#store.changed;
  }

  get isRunning(): boolean {
    return this.#driving !== undefined;
  }

  /** Undefined before the first run. */
  view(): RunView | undefined {
    this.#driving?.tick();
    const run = this.#driving?.stretch.run ?? this.#store.load();
    if (!run) return undefined;
    const { goal, branch, startedAt, activeMs, limits, passingAtStart, sessions, open, ending } = run;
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
      used: usedOfLimits(run),
      open: open && { id: open.id, number: open.number, title: open.title },
      activity: this.#activity,
      note: this.#store.note,
    };
  }

  report(): RunReport {
    const view = this.view();
    if (!view) throw new SetupError('There has been no run in this folder yet.');
    return gatherReport(this.#project, view);
  }

  async saveReport(file: string): Promise<void> {
    const { writeReportFile } = await import('../report/report-file');
    await writeReportFile(file, this.report(), this.#project.host.pictures);
  }

  mayWorkAlone(): Promise<boolean> {
    return mayWorkAlone(this.#project);
  }

  start(request: RunRequest): Started {
    return this.#begin((former) => newRun(this.#project, request, former));
  }

  resume(limits?: RunLimits): Started {
    return this.#begin((former) => resumedRun(former, limits));
  }

  resumeOrStart(request: RunRequest): Started {
    return this.#begin((former) => resumedOrNewRun(this.#project, request, former));
  }

  /** Stops at once. The open session goes on from the same point at the resume. */
  async pause(reason = 'You paused the run.'): Promise<void> {
    this.#driving?.stretch.halt(new Halt('paused', reason));
    await this.#driving?.ended;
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

  [Symbol.asyncDispose](): Promise<void> {
    return this.pause('Relevo was closed.');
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
    if (this.#project.sessions.isBusy)
      throw new SetupError('The agent is working in this folder. Stop it before a run starts.');
    if (!(await this.mayWorkAlone())) throw new SetupError(NEEDS_LEAVE);
    if (await this.#repository.exists()) await this.#repository.refuseUnfinished();
    const run = plan(this.#store.load());
    this.#store.save(run);

    const stop = new AbortController();
    // This clock stands still while the machine sleeps.
    const zeroMs = performance.now() - run.activeMs;
    const tick = (): void => void (run.activeMs = performance.now() - zeroMs);
    const stretch: Stretch = {
      run,
      project: this.#project,
      repository: this.#repository,
      store: this.#store,
      signal: stop.signal,
      save: () => (tick(), this.#store.save(run)),
      halt: (halt) => stop.abort(halt),
      show: (activity) => ((this.#activity = activity), tick(), this.changed.emit()),
    };
    held.use(this.#takeOver());
    const owned = held.move();
    const ended = this.#driveToEnd(stretch).then((ending) => {
      owned.dispose();
      this.#driving = this.#activity = undefined;
      this.changed.emit();
      this.ended.emit(ending);
      return ending;
    });
    this.#driving = { stretch, ended, tick };
    this.changed.emit();
    this.started.emit();
    return { ended };
  }

  /** Readies the project for work that nobody watches. */
  #takeOver(): Disposable {
    const { permissions, browser, proof } = this.#project;
    const awake = powerSaveBlocker.start('prevent-app-suspension');
    permissions.answerWithinMs = ANSWER_WITHIN_MS;
    browser.handBack();
    return {
      [Symbol.dispose]() {
        powerSaveBlocker.stop(awake);
        permissions.answerWithinMs = proof.phase.run = undefined;
      },
    };
  }

  async #driveToEnd(stretch: Stretch): Promise<Ending> {
    const { run, signal } = stretch;
    const endingFor = (error: unknown): Ending => {
      if (error instanceof Halt) return error.ending;
      return { kind: error instanceof SetupError ? 'blocked' : 'failed', text: errorMessage(error) };
    };
    const ending = await drive(stretch, (record) => this.sessionClosed.emit(record)).catch((error: unknown) =>
      endingFor(signal.aborted ? signal.reason : error),
    );
    try {
      await leaveWork(stretch);
      run.ending = {
        ...ending,
        text: [ending.text, uncommittedWork(run.sessions)].filter(Boolean).join(' '),
      };
      stretch.save();
      return run.ending;
    } catch (error) {
      return endingFor(error);
    }
  }
}
