import { type AppSettings, DATA_WARNING } from '#shared/features';
import { Emitter } from '../../support/emitter';
import { Mutex } from '../../support/mutex';
import { safeGit } from '../../workspace/git/safe-git';
import { AppFailure } from '../app/app-failure';
import type { AppHost } from '../app/app-host';
import type { Secrets } from '../app/secrets';
import type { ProtectedFiles } from '../files/protected-files';
import type { Ledger } from '../state/ledger';
import type { Phase } from '../state/phase';

interface Parts {
  root: string;
  host: AppHost;
  files: ProtectedFiles;
  ledger: Ledger;
  secrets: Secrets;
  phase: Phase;
}

/** The code that verdicts are about. */
export interface Scene {
  tree: string;
  commit?: string;
  /** What the model should know about how the app was started. */
  notes: string[];
}

/** Where replays happen: one piece of work at a time, on an app that runs the present code. */
export class Stage {
  /** The warning about the app's data, given once, before the first replay. */
  readonly warned = new Emitter<string>();
  /** A stranger holds one of the app's ports. */
  readonly blocked = new Emitter<AppFailure>();
  readonly #parts: Parts;
  readonly #turns = new Mutex();
  readonly #closing = new AbortController();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  get owesWarning(): boolean {
    return !this.#parts.phase.isCreatedByRelevo && !this.#parts.ledger.state.warnedOfDataChanges;
  }

  /** `replays` is false for work that only needs the app started. Throws an AppFailure when it does not start. */
  use<Value>(
    options: { signal: AbortSignal; replays: boolean; settings?: AppSettings },
    work: (scene: Scene, signal: AbortSignal) => Promise<Value>,
  ): Promise<Value> {
    const { files, secrets } = this.#parts;
    const signal = AbortSignal.any([options.signal, this.#closing.signal]);
    return this.#turns.run(async () => {
      signal.throwIfAborted();
      try {
        const settings = options.settings ?? files.read().settings;
        return await files.suspect(async () =>
          work(await this.#setScene(settings, options.replays, signal), signal),
        );
      } catch (error) {
        if (!(error instanceof AppFailure)) throw error;
        error.message = secrets.redactor()(error.message);
        if (error.kind === 'stranger') this.blocked.emit(error);
        throw error;
      }
    });
  }

  stopApp(): Promise<void> {
    return this.#turns.run(() => this.#parts.host.main.stop());
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closing.abort(new Error('The project was closed.'));
    await this.stopApp();
  }

  async #setScene(settings: AppSettings, replays: boolean, signal: AbortSignal): Promise<Scene> {
    const { host, ledger, root } = this.#parts;
    const { tree, stopped } = await host.ensure(settings, signal);
    const notes = stopped.map(
      (id) => `Relevo stopped your server (process ${id}) and started the app itself.`,
    );
    if (replays && host.main.url && this.owesWarning) {
      await ledger.update((state) => (state.warnedOfDataChanges = true));
      this.warned.emit(DATA_WARNING);
      notes.push(`Warning for the user: ${DATA_WARNING}`);
    }
    const commit = await safeGit(root)(['rev-parse', '--verify', 'HEAD']).catch(() => undefined);
    return { tree, commit: commit?.trim(), notes };
  }
}
