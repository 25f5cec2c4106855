import { randomUUID } from 'node:crypto';
import { type Session, session } from 'electron';

/** Empty storage that is kept in memory. Chromium never frees a partition, so they are used again. */
export class Partitions {
  readonly #spare: { partition: Session; closed: Promise<unknown> }[] = [];

  /** A spare one is emptied only now, since emptying one while the app quits crashes it. */
  async take(): Promise<Session> {
    const spare = this.#spare.shift();
    if (!spare) return session.fromPartition(`memory-${randomUUID()}`);
    await spare.closed;
    await clearStorage(spare.partition);
    return spare.partition;
  }

  /** Its pages may write as they unload, until they have `closed`. */
  giveBack(partition: Session, closed: Promise<unknown>): void {
    this.#spare.push({ partition, closed });
  }
}

export async function clearStorage(partition: Session): Promise<void> {
  await Promise.all([partition.clearStorageData(), partition.clearAuthCache()]);
}
