import { randomUUID } from 'node:crypto';
import { type Session, session } from 'electron';
import type { PageProxy } from './page-proxy';

interface Spare {
  partition: Session;
  closed: Promise<unknown>;
  wasProxied: boolean;
}

/** Empty storage that is kept in memory. Chromium never frees a partition, so they are used again. */
export class Partitions {
  readonly #spare: Spare[];
  readonly #proxy?: PageProxy;

  constructor(proxy?: PageProxy, spare: Spare[] = []) {
    this.#proxy = proxy;
    this.#spare = spare;
  }

  /** The same partitions, for pages whose every connection goes through `proxy`. */
  through(proxy: PageProxy): Partitions {
    return new Partitions(proxy, this.#spare);
  }

  /** A spare one is emptied only now, since emptying one while the app quits crashes it. */
  async take(): Promise<Session> {
    const spare = this.#spare.shift();
    const partition = spare?.partition ?? session.fromPartition(`memory-${randomUUID()}`);
    await spare?.closed;
    if (spare) await clearStorage(partition);
    if (this.#proxy) await this.#proxy.take(partition);
    else if (spare?.wasProxied) await partition.setProxy({ mode: 'system' });
    return partition;
  }

  /** Its pages may write as they unload, until they have `closed`. */
  giveBack(partition: Session, closed: Promise<unknown>): void {
    this.#spare.push({ partition, closed, wasProxied: this.#proxy !== undefined });
  }
}

export async function clearStorage(partition: Session): Promise<void> {
  await Promise.all([partition.clearStorageData(), partition.clearAuthCache()]);
}
