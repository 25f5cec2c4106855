import { partialAmong } from '#shared/features';
import type { SessionRecord } from '#shared/long-run';
import type { Checkout } from '../../checkout/checkout';
import { Emitter } from '../../support/emitter';
import { Mutex } from '../../support/mutex';
import type { ActiveRun } from '../parts';

/** The head of the run's branch as the project knows it: its verdicts, and the sessions that have closed. */
export class Head {
  readonly closed = new Emitter<SessionRecord>();
  /** Whether work has landed since the run was last started or resumed. */
  hasLanded = false;
  readonly #active: ActiveRun;
  readonly #user: Checkout;
  readonly #still = new Mutex();
  readonly #turns = new Mutex();

  constructor(active: ActiveRun, user: Checkout) {
    this.#active = active;
    this.#user = user;
  }

  /** Nothing lands while `work` looks at the head, or moves it. */
  whileStill<Value>(work: () => Promise<Value>): Promise<Value> {
    return this.#still.run(work);
  }

  /** For a last check and the landing after it. Anything that landed in between would call for another. */
  inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
    return this.#turns.run(work);
  }

  /** Makes the verdicts of a checkout that is at the head of the branch the project's. */
  async publish({ proof }: Checkout): Promise<void> {
    const { run } = this.#active;
    await proof.features.publish();
    this.#user.proof.suite.adopt(proof.suite);
    this.#user.proof.changed.emit();
    const { passing, total } = proof.features.counts();
    run.features = { passing, total };
    run.partial = partialAmong(proof.features.entries());
  }

  /** `leave` takes the session out of its lane. One save records both, so that a crash cannot come between. */
  async close(record: SessionRecord, leave: () => void): Promise<void> {
    const { run } = this.#active;
    run.sessions.push(record);
    if (record.result === 'planned') run.needsInitializer = false;
    leave();
    this.#active.save();
    const keys = record.given ?? [];
    for (const key of keys) await this.#user.proof.features.addCost(key, record.costUsd / keys.length);
    this.hasLanded ||= record.commit !== undefined;
    this.closed.emit(record);
  }
}
