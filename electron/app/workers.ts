import type { AppSettings } from '#shared/features';
import { type AppParts, AppServer } from './app-server';

/** Further copies of the running app. They start in the background, so that no check waits for them. */
export class Workers implements AsyncDisposable {
  /** Grows as they come up. */
  readonly servers: AppServer[] = [];
  readonly #unneeded = new AbortController();
  readonly #starting: Promise<void>;

  constructor(parts: AppParts, count: number, settings: AppSettings) {
    // An app with fixed ports cannot run twice. Its checks then all go to the first copy.
    this.#starting = this.#start(parts, count, settings).catch(() => undefined);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#unneeded.abort();
    await this.#starting;
    await Promise.all(this.servers.map((server) => server.stop()));
  }

  async #start(parts: AppParts, count: number, settings: AppSettings): Promise<void> {
    while (this.servers.length < count && !this.#unneeded.signal.aborted) {
      const server = new AppServer(parts, `app ${this.servers.length + 2}`);
      await server.restart(settings, this.#unneeded.signal);
      this.servers.push(server);
    }
  }
}
