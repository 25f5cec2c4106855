import { errorMessage } from '#shared/error-message';
import { Mutex } from '../support/mutex';
import type { SessionServices } from './services';
import type { SessionLog } from './session-log';

/** A checkpoint this fresh also stands for the moment before the next call: nobody has edited a file since. */
const FRESH_FOR_MS = 1000;

/** Takes one turn's checkpoints, while the model is thinking wherever it can. */
export class TurnCheckpoints {
  readonly #log: SessionLog;
  readonly #services: SessionServices;
  readonly #inOrder = new Mutex();
  #takenAtMs = 0;
  #isOver = false;

  constructor(log: SessionLog, services: SessionServices) {
    this.#log = log;
    this.#services = services;
  }

  afterMessage(messageSeq: number): void {
    if (this.#services.permissions.mode !== 'read-only') void this.#take({ messageSeq });
  }

  async around<Value>(callId: string, run: () => Promise<Value>): Promise<Value> {
    await this.settled();
    if (Date.now() - this.#takenAtMs > FRESH_FOR_MS) await this.#take({});
    try {
      return await run();
    } finally {
      void this.#take({ callId });
    }
  }

  settled(): Promise<void> {
    return this.#inOrder.run(async () => undefined);
  }

  /** One that is still being taken is dropped, since the session's lock is about to go. */
  end(): void {
    this.#isOver = true;
  }

  #take(occasion: { messageSeq?: number; callId?: string }): Promise<void> {
    return this.#inOrder.run(async () => {
      try {
        if (this.#isOver) return;
        const id = await this.#services.checkpoints.take();
        this.#takenAtMs = Date.now();
        const isNews = id !== this.#log.conversation.checkpoint || occasion.messageSeq !== undefined;
        if (isNews && !this.#isOver) this.#log.record({ type: 'checkpoint', id, ...occasion });
      } catch (error) {
        this.#services.warn(
          `Changes to files cannot be rewound, because a checkpoint failed: ${errorMessage(error)}`,
        );
      }
    });
  }
}
