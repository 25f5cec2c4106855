import { isLoopback } from '#shared/loopback';
import type { Emitter } from '../../support/emitter';
import type { Journal } from './journal';

/** Throws, with advice, to refuse. */
export type AuthorizeOrigin = (origin: string) => Promise<void>;

/** Decides which origins the tabs may go to while the agent has them. */
export class OriginGuard {
  /** How many questions are open. */
  asking = 0;
  readonly #journal: Journal;
  readonly #changed: Emitter;
  readonly #lastVerdicts = new Map<string, boolean>();
  #call?: { authorize: AuthorizeOrigin; verdicts: Map<string, Promise<void>>; refusal?: unknown };

  constructor(journal: Journal, changed: Emitter) {
    this.#journal = journal;
    this.#changed = changed;
  }

  /** While `work` runs, `authorize` is asked once about each origin. */
  async during<Value>(authorize: AuthorizeOrigin, work: () => Promise<Value>): Promise<Value> {
    this.#call = { authorize, verdicts: new Map() };
    try {
      return await work();
    } finally {
      this.#call = undefined;
    }
  }

  async require(origin: string): Promise<void> {
    const call = this.#call;
    if (!call) return;
    const verdict = call.verdicts.get(origin) ?? this.#ask(origin, call.authorize);
    call.verdicts.set(origin, verdict);
    await verdict;
  }

  /** For a navigation that the page has begun: a link, a redirect, a popup, a timer. */
  async admits(origin: string): Promise<boolean> {
    const call = this.#call;
    if (!call) return this.#admitsBetweenCalls(origin);
    try {
      await this.require(origin);
      return true;
    } catch (error) {
      call.refusal = error;
      return false;
    }
  }

  throwIfRefused(): void {
    if (this.#call?.refusal) throw this.#call.refusal;
  }

  #admitsBetweenCalls(origin: string): boolean {
    const admitted = this.#lastVerdicts.get(origin) ?? isLoopback(origin);
    if (!admitted)
      this.#journal.note(
        `The page tried to go to ${origin}, and was stopped. A goto step asks for permission.`,
      );
    return admitted;
  }

  async #ask(origin: string, authorize: AuthorizeOrigin): Promise<void> {
    this.asking += 1;
    this.#lastVerdicts.set(origin, false);
    try {
      await authorize(origin);
      this.#lastVerdicts.set(origin, true);
    } finally {
      this.asking -= 1;
      // After the refusal has been noted, so that a waiting step finds it.
      setImmediate(() => this.#changed.emit());
    }
  }
}
