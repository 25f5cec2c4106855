// Breaks a copy of the app on purpose, one fault at a time, and sees whether a check notices.
import fs from 'node:fs';
import path from 'node:path';
import { describeTally, type PlantedFault, type Score, tallyOf } from '#shared/challenge';
import { isPassing } from '#shared/features';
import { AppFailure } from '../app/portable/app-failure';
import { describeFailure } from '../checks/failure-groups';
import { withFault } from '../checks/faults/faults';
import { type Target, targetsIn } from '../checks/faults/targets';
import { IsolatedApp } from '../checks/isolated-app';
import type { FeatureEntry } from '../features/entries';
import { SetupError } from '../support/setup-error';
import type { Checkout } from './checkout';

const MAX_TIMER_MS = 2 ** 31 - 1;
/** A fault can leave a server running with no answer, and the usual wait for a start would use up the round. */
const FAULTY_START = { timesSound: 3, spareSeconds: 5 };

export interface ChallengeOptions {
  signal: AbortSignal;
  limitMs: number;
  /** A commit. Only lines that have changed since are broken. */
  since?: string;
  /** Only lines that came with these features are broken. */
  keys?: ReadonlySet<string>;
  /** Resolves when the machine can spare the time for another fault. */
  untilFree?(): Promise<void>;
  onProgress?(progress: { done: number; total: number }): void;
  onSurvivor?(fault: PlantedFault, owner?: FeatureEntry): void;
}

export interface ChallengeResult {
  scores: Score[];
  /** Faults for which there was no time. */
  untried: number;
}

/** `copy` is a scratch checkout. What has been found by a stop or the time limit is kept, and given. */
export async function challenge(copy: Checkout, options: ChallengeOptions): Promise<ChallengeResult> {
  const { proof } = copy;
  const entries = proof.features.entries().filter(({ saved, status }) => saved && isPassing(status));
  if (entries.length === 0)
    throw new SetupError('No feature is proven yet, so there is no check to challenge.');
  const targets = await targetsIn(copy.root, entries, options);
  const signal = AbortSignal.any([
    options.signal,
    AbortSignal.timeout(Math.ceil(Math.min(options.limitMs, MAX_TIMER_MS))),
  ]);
  await using app = await IsolatedApp.open(copy, { underCheck: true });
  const round = new Round(copy, app, entries, signal);
  let done = 0;
  try {
    if (targets.length > 0) await round.prepare();
    for (const target of targets) {
      options.onProgress?.({ done, total: targets.length });
      await options.untilFree?.();
      if ((await round.plant(target, targets)) === 'survived')
        options.onSurvivor?.(target.fault, soleOwnerOf(target));
      done++;
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  const untried = Map.groupBy(targets.slice(done), (target) => soleOwnerOf(target)?.key);
  const scores = [...round.scores.values()].map((score) => ({
    ...score,
    untried: untried.get(score.key)?.length,
  }));
  proof.scores.save(scores, entries, !options.keys && !options.since && done > 0 && untried.size === 0);
  return { scores, untried: targets.length - done };
}

export function describeChallenge({ scores, untried }: ChallengeResult): string {
  const tally = tallyOf(scores);
  if (tally.total === 0 && untried > 0) return `It ended before any of ${untried} faults was tried.`;
  const found =
    tally.total > 0
      ? `The checks ${describeTally(tally)} planted faults.`
      : 'No fault could be planted and tried.';
  return untried > 0 ? `${found} ${untried} more were not tried.` : found;
}

const soleOwnerOf = ({ owners }: Target): FeatureEntry | undefined =>
  owners.length === 1 ? owners[0] : undefined;

class Round {
  readonly scores = new Map<string | undefined, Score>();
  readonly #copy: Checkout;
  readonly #app: IsolatedApp;
  readonly #signal: AbortSignal;
  /** The check that last caught a fault comes first. */
  #entries: FeatureEntry[];
  /** Whether a check passes on the sound code in isolation, without which its failure means nothing. */
  readonly #isFit = new Map<FeatureEntry, boolean>();
  #slowestStartSeconds = 0;

  constructor(copy: Checkout, app: IsolatedApp, entries: FeatureEntry[], signal: AbortSignal) {
    this.#copy = copy;
    this.#app = app;
    this.#entries = entries;
    this.#signal = signal;
  }

  /** The sound code first starts as it always does, since it may need the network to install its dependencies. */
  async prepare(): Promise<void> {
    const { proof } = this.#copy;
    await proof.startApp(this.#signal);
    await proof.stopApp();
    await this.#startSound().catch((error: unknown) => {
      if (!(error instanceof AppFailure)) throw error;
      throw new SetupError(
        `Faults are planted only where there are no secrets and no network, and the app does not start there. ${error.message}`,
      );
    });
  }

  async plant(target: Target, all: Target[]): Promise<'caught' | 'survived' | 'not_counted'> {
    const { fault } = target;
    const judges = await this.#fitAmong(this.#judgesOf(target, all));
    const owner = soleOwnerOf(target);
    if (judges.length === 0 || (owner && !judges.includes(owner))) return 'not_counted';
    const file = path.join(this.#copy.root, fault.file);
    const sound = fs.readFileSync(file);
    fs.writeFileSync(file, withFault(sound.toString(), fault));
    try {
      await this.#startFaulty();
      for (const entry of judges) {
        if (!(await this.#failureOf(entry))) continue;
        this.#entries = [entry, ...this.#entries.filter((each) => each !== entry)];
        this.#scoreOf((owner ?? entry).key).caught++;
        return 'caught';
      }
    } catch (error) {
      if (error instanceof AppFailure) return 'not_counted';
      throw error;
    } finally {
      fs.writeFileSync(file, sound);
    }
    const { kind, line, from, to, source } = fault;
    this.#scoreOf(owner?.key).survivors.push({ kind, file: fault.file, line, from, to, source });
    return 'survived';
  }

  /** The features that the line came with, and then those with other work in its file. With none, any might notice. */
  #judgesOf({ fault, owners }: Target, all: Target[]): FeatureEntry[] {
    if (owners.length === 0) return this.#entries;
    const neighbours = new Set(all.flatMap((other) => (other.fault.file === fault.file ? other.owners : [])));
    const [own, near] = [new Set(owners), neighbours].map((some) =>
      this.#entries.filter((entry) => some.has(entry)),
    );
    return [...new Set([...(own ?? []), ...(near ?? [])])];
  }

  async #fitAmong(entries: FeatureEntry[]): Promise<FeatureEntry[]> {
    const untried = entries.filter((entry) => !this.#isFit.has(entry));
    if (untried.length > 0) await this.#startSound();
    for (const entry of untried) {
      const failure = await this.#failureOf(entry);
      this.#isFit.set(entry, !failure);
      if (failure)
        this.#scoreOf(entry.key).skipped =
          `Its check does not pass with no secrets and no network. ${failure}`;
    }
    return entries.filter((entry) => this.#isFit.get(entry));
  }

  async #startSound(): Promise<void> {
    const began = performance.now();
    await this.#app.start(this.#copy.proof.projectFiles(), this.#signal);
    this.#slowestStartSeconds = Math.max(this.#slowestStartSeconds, (performance.now() - began) / 1000);
  }

  #startFaulty(): Promise<void> {
    const seconds = FAULTY_START.timesSound * this.#slowestStartSeconds + FAULTY_START.spareSeconds;
    const settings = {
      ...this.#copy.proof.projectFiles().settings,
      start_timeout_seconds: Math.ceil(seconds),
    };
    return this.#app.start({ settings }, this.#signal);
  }

  async #failureOf({ saved }: FeatureEntry): Promise<string | undefined> {
    const { failure } = await this.#app.replay(
      saved?.check ?? {},
      this.#copy.proof.projectFiles(),
      this.#signal,
    );
    this.#signal.throwIfAborted();
    return failure && describeFailure(failure);
  }

  #scoreOf(key: string | undefined): Score {
    const score = this.scores.get(key) ?? { key, caught: 0, survivors: [] };
    this.scores.set(key, score);
    return score;
  }
}
