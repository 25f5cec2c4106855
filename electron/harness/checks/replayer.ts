import { errorMessage } from '#shared/error-message';
import { type CheckBody, SETUP_FLOW, type Verdict } from '#shared/features';
import { AppFailure } from '../app/app-failure';
import type { AppHost } from '../app/app-host';
import type { AppServer } from '../app/app-server';
import type { Trees } from '../app/trees';
import { checkDigest, type FeatureEntry } from '../features/entries';
import type { FeatureBook, Outcome } from '../features/feature-book';
import type { ProtectedFiles } from '../files/protected-files';
import type { Ledger } from '../state/ledger';
import { type CheckRunner, type RunOptions, verdictOf } from './check-runner';
import { type FailureGroup, groupFailures } from './failure-groups';
import { refuseUnfitCheck } from './rules';
import { changedScripts, scriptsNamedBy } from './scripts';
import type { Scene, Stage } from './stage';

/** After so many checks in a row have failed twice at one step of the setup flow, the rest would too. */
const SETUP_FAILURES_TO_CONCLUDE = 3;

interface Parts {
  root: string;
  stage: Stage;
  host: AppHost;
  runner: CheckRunner;
  book: FeatureBook;
  files: ProtectedFiles;
  ledger: Ledger;
  trees: Trees;
}

export interface ReplayOptions {
  signal: AbortSignal;
  /** Default: every feature that is proven or was, parked ones aside. */
  entries?: FeatureEntry[];
  /** Numbers the features as this session knows them. */
  sessionId?: string;
  /** Leaves out the checks that passed on this very code. */
  skipUnchanged?: boolean;
  /** Judges the project as it is, scripts included, and changes none of its files. */
  asItIs?: boolean;
  /** In the visible browser, at the user's pace. */
  watch?: boolean;
  onProgress?(progress: { done: number; total: number; outcome?: Outcome }): void;
}

export interface ReplayReport {
  /** Each `entry` has the status from before the replay. */
  outcomes: Outcome[];
  skipped: number;
  failures: FailureGroup[];
}

/** Whether the feature has been proven by its saved check, so that a failure now is a regression. */
export function hasBeenProven({ saved, feature, record, status }: FeatureEntry): boolean {
  return Boolean(saved) && status !== 'parked' && (feature.passes || Boolean(record.lastPassed));
}

/** Replays saved checks, with no model. */
export class Replayer {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Throws an AppFailure when the app does not run. The verdicts reached by then are kept. */
  async replayAll(options: ReplayOptions): Promise<ReplayReport> {
    const { book, stage } = this.#parts;
    const chosen = options.entries ?? book.entries(options.sessionId).filter(hasBeenProven);
    const due = options.skipUnchanged ? await this.#withoutUnchanged(chosen) : chosen;
    const outcomes: Outcome[] = [];
    if (due.length > 0) {
      options.onProgress?.({ done: 0, total: due.length });
      await stage.use({ signal: options.signal, replays: true }, async (scene, signal) => {
        try {
          await this.#replayEach(due, scene, { ...options, signal }, (outcome) => {
            outcomes.push(outcome);
            options.onProgress?.({ done: outcomes.length, total: due.length, outcome });
          });
        } finally {
          await book.record(outcomes, scene.tree, !options.asItIs);
        }
      });
    }
    outcomes.sort((a, b) => a.entry.number - b.entry.number);
    const failed = outcomes.flatMap(({ entry, verdict: { failure } }) =>
      failure ? [{ entry, failure }] : [],
    );
    return { outcomes, skipped: chosen.length - due.length, failures: groupFailures(failed) };
  }

  async #withoutUnchanged(entries: FeatureEntry[]): Promise<FeatureEntry[]> {
    const { trees } = this.#parts;
    const treeOf = (entry: FeatureEntry): string | undefined =>
      entry.feature.passes && lastPassedAsSaved(entry) ? entry.record.latest?.tree : undefined;
    const passedOn = new Set(entries.flatMap((entry) => treeOf(entry) ?? []));
    const now = passedOn.size > 0 ? await trees.current() : '';
    for (const tree of passedOn) if (!(await trees.holdSameApp(tree, now))) passedOn.delete(tree);
    return entries.filter((entry) => !passedOn.has(treeOf(entry) ?? ''));
  }

  async #replayEach(
    due: FeatureEntry[],
    { commit }: Scene,
    options: ReplayOptions,
    report: (outcome: Outcome) => void,
  ): Promise<void> {
    const { host, files } = this.#parts;
    const { settings } = files.read();
    const streak = new SetupStreak();
    const retry = async ({ entry, verdict: first }: Outcome): Promise<void> => {
      const second = await this.#attempt(entry, host.main, options, true);
      streak.note(second);
      report({ entry, verdict: { ...second, commit, flake: second.failure ? undefined : first.failure } });
    };

    const extra = options.watch ? 0 : Math.min(settings.workers ?? 1, due.length) - 1;
    const workers = await host.startWorkers(extra, settings, options.signal);
    const queue = due.values();
    const toRetryAlone: Outcome[] = [];
    const work = async (server: AppServer): Promise<void> => {
      for (const entry of queue) {
        const known = streak.verdictFor(entry);
        const verdict = known ?? (await this.#attempt(entry, server, options, due.length === 1));
        if (known || !verdict.failure || options.watch) {
          if (!known) streak.note(verdict);
          report({ entry, verdict: { ...verdict, commit } });
        } else if (workers.length === 0) await retry({ entry, verdict });
        else toRetryAlone.push({ entry, verdict });
      }
    };
    const ends = await Promise.allSettled([host.main, ...workers].map(work));
    await Promise.all(workers.map((worker) => worker.stop()));
    for (const end of ends) if (end.status === 'rejected') throw end.reason;
    for (const outcome of toRetryAlone) await retry(outcome);
  }

  /** A check that is refused, or that cannot be run, fails. One that brings the app down does not fail the next. */
  async #attempt(
    entry: FeatureEntry,
    server: AppServer,
    { signal, asItIs, watch }: ReplayOptions,
    frames: boolean,
  ): Promise<Verdict> {
    const { runner } = this.#parts;
    const files = this.#parts.files.read();
    if (!(await server.isUp())) await server.restart(files.settings, signal);
    const options: RunOptions = {
      files,
      server,
      signal,
      frames,
      watch,
      allowsOutside: () => Promise.resolve(true),
    };
    try {
      const check: CheckBody = entry.saved?.check ?? {};
      refuseUnfitCheck(check, entry.feature, files.settings);
      if (check.command && !asItIs) this.#refuseChangedScripts(check.command);
      if (!lastPassedAsSaved(entry)) await runner.refuseIfVacuous(check, options);
      return await runner.run(check, options);
    } catch (error) {
      if (signal.aborted || error instanceof AppFailure) throw error;
      return verdictOf({ failure: { message: errorMessage(error) } });
    }
  }

  #refuseChangedScripts(command: string): void {
    const { root, ledger } = this.#parts;
    const names = changedScripts(scriptsNamedBy(command, root), ledger.state.scripts).map(({ name }) => name);
    if (names.length === 0) return;
    throw new Error(
      `The check runs ${names.join(', ')}, which has changed since it was accepted. Undo that, or have it judged with verify_feature.`,
    );
  }
}

function lastPassedAsSaved({ saved, record: { latest } }: FeatureEntry): boolean {
  return Boolean(saved && latest?.passed && latest.check === checkDigest(saved.check));
}

/** Spares hundreds of checks from each waiting twice on a setup flow that is plainly broken. */
class SetupStreak {
  #verdicts: Verdict[] = [];

  note(verdict: Verdict): void {
    if (this.#verdicts.length >= SETUP_FAILURES_TO_CONCLUDE) return;
    const sameStep = this.#verdicts.filter(({ failure }) => failure?.step === verdict.failure?.step);
    this.#verdicts = verdict.failure?.flow === SETUP_FLOW ? [...sameStep, verdict] : [];
  }

  verdictFor({ saved }: FeatureEntry): Verdict | undefined {
    const usesSetup = saved?.check.steps && saved.check.setup !== false;
    return usesSetup ? this.#verdicts[SETUP_FAILURES_TO_CONCLUDE - 1] : undefined;
  }
}
