import { setTimeout as sleep } from 'node:timers/promises';
import { errorMessage } from '#shared/error-message';
import { challenge } from '../checkout/challenge';
import type { Checkouts } from '../checkout/checkouts';
import type { ActiveRun } from './parts';
import type { RunBranch } from './run-branch';

const BUDGET_PER_FEATURE_MS = 120_000;
/** A model that has been quiet for this long is likely to leave the machine idle for a while. */
const QUIET_MS = 5000;
const POLL_MS = 500;

interface Parts {
  active: ActiveRun;
  checkouts: Checkouts;
  branch: RunBranch;
  /** Whether every open session is waiting for its model. */
  isWaitingForModel(): boolean;
}

/** Plants faults in the work that has landed, while the run waits for the model. It never holds the run up. */
export class Challenger implements AsyncDisposable {
  readonly #parts: Parts;
  readonly #stop = new AbortController();
  readonly #due = new Set<string>();
  #working?: Promise<void>;
  #hasGivenUp = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  add(keys: string[]): void {
    for (const key of keys) this.#due.add(key);
    if (this.#due.size > 0 && !this.#hasGivenUp)
      this.#working ??= this.#work().finally(() => (this.#working = undefined));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#stop.abort();
    await this.#working;
  }

  async #work(): Promise<void> {
    const { active, checkouts, branch } = this.#parts;
    const { signal } = this.#stop;
    try {
      while (this.#due.size > 0) {
        await this.#untilFree(QUIET_MS);
        const keys = new Set(this.#due);
        this.#due.clear();
        await using copy = await checkouts.scratch(await branch.tip());
        await copy.checkout.proof.features.refresh();
        const limitMs = keys.size * BUDGET_PER_FEATURE_MS;
        await challenge(copy.checkout, { signal, keys, limitMs, untilFree: () => this.#untilFree(0) });
        checkouts.user.proof.changed.emit();
      }
    } catch (error) {
      this.#hasGivenUp = true;
      if (!signal.aborted)
        active.notify(`The run plants no faults to test its checks. ${errorMessage(error).split('\n')[0]}`);
    }
  }

  async #untilFree(forMs: number): Promise<void> {
    for (let sinceMs = Date.now(); !this.#parts.isWaitingForModel() || Date.now() - sinceMs < forMs;) {
      if (!this.#parts.isWaitingForModel()) sinceMs = Date.now() + POLL_MS;
      await sleep(POLL_MS, undefined, { signal: this.#stop.signal });
    }
  }
}
