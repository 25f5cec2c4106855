import { type AppSettings, DATA_WARNING } from '#shared/features';
import type { DataNeed } from '../app/app-data';
import type { AppHost } from '../app/app-host';
import { describeFoundStart, findStart } from '../app/detect/find-start';
import { AppFailure } from '../app/portable/app-failure';
import type { Secrets } from '../app/secrets';
import type { Conditions } from '../features/feature-book';
import type { ProtectedFiles } from '../features/files/protected-files';
import type { Ledger } from '../features/state/ledger';
import type { Phase } from '../features/state/phase';
import { Emitter } from '../support/emitter';
import { Mutex } from '../support/mutex';
import { safeGit } from '../workspace/git/safe-git';

const MAX_REMEMBERED_USES = 500;

interface Parts {
  root: string;
  host: AppHost;
  files: ProtectedFiles;
  ledger: Ledger;
  secrets: Secrets;
  phase: Phase;
}

/** The code that verdicts are about. */
export interface Scene extends Conditions {
  commit?: string;
  /** What the model should know about how the app was started. */
  notes: string[];
}

interface Use {
  signal: AbortSignal;
  /** False for work that only needs the app started. */
  replays: boolean;
  /** Saved checks begin on the data of a new start, so that their verdicts can be repeated. */
  ofSavedChecks?: boolean;
  settings?: AppSettings;
}

/** Where replays happen: one piece of work at a time, on an app that runs the present code. */
export class Stage {
  /** The warning about the app's data, and the news of a start command that Relevo found. Each is given once. */
  readonly warned = new Emitter<string>();
  /** A foreign process holds one of the app's ports. */
  readonly blocked = new Emitter<AppFailure>();
  readonly #parts: Parts;
  readonly #turns = new Mutex();
  readonly #closing = new AbortController();
  readonly #uses: { fromMs: number; toMs: number }[] = [];
  #toldStart?: string;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  get owesWarning(): boolean {
    return !this.#parts.phase.isCreatedByRelevo && !this.#parts.ledger.state.warnedOfDataChanges;
  }

  async noteWarned(): Promise<void> {
    if (this.owesWarning) await this.#parts.ledger.update((state) => (state.warnedOfDataChanges = true));
  }

  /** Throws an AppFailure when the app does not start. */
  use<Value>(options: Use, work: (scene: Scene, signal: AbortSignal) => Promise<Value>): Promise<Value> {
    const { files, secrets, host } = this.#parts;
    const signal = AbortSignal.any([options.signal, this.#closing.signal]);
    return this.#turns.run(async () => {
      signal.throwIfAborted();
      using _use = this.#noteUse();
      await secrets.refresh();
      try {
        return await files.suspect(async () => {
          const value = await work(await this.#setScene({ ...options, signal }), signal);
          if (options.replays) host.main.data?.noteChecks();
          return value;
        });
      } catch (error) {
        if (!(error instanceof AppFailure)) throw error;
        // The start script may have written a secret file.
        await secrets.refresh();
        error.message = secrets.redactor()(error.message);
        if (error.kind === 'foreign_process') this.blocked.emit(error);
        throw error;
      }
    });
  }

  /** For the project's own programs, when they need no app and no replay may run beside them. */
  alone<Value>(stop: AbortSignal, work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
    const signal = AbortSignal.any([stop, this.#closing.signal]);
    return this.#turns.run(async () => {
      signal.throwIfAborted();
      using _use = this.#noteUse();
      return await this.#parts.files.suspect(() => work(signal));
    });
  }

  /** Whether a start, a replay or the suite was under way then, and so may have made a file of that age. */
  wasInUseAt(atMs: number): boolean {
    return this.#uses.some(({ fromMs, toMs }) => fromMs <= atMs && atMs <= toMs);
  }

  stopApp(): Promise<void> {
    return this.#turns.run(() => this.#parts.host.main.stop());
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closing.abort(new Error('The project was closed.'));
    await this.stopApp();
  }

  #noteUse(): Disposable {
    const use = { fromMs: Date.now(), toMs: Infinity };
    if (this.#uses.push(use) > MAX_REMEMBERED_USES) this.#uses.shift();
    return { [Symbol.dispose]: () => (use.toMs = Date.now()) };
  }

  async #setScene({ settings, replays, ofSavedChecks, signal }: Use): Promise<Scene> {
    const { host, files, root } = this.#parts;
    const data: DataNeed = replays ? (ofSavedChecks ? 'as_started' : 'of_checks') : 'any';
    const used = settings ?? files.read().settings;
    const found = findStart(used, root);
    if (found && found.command !== this.#toldStart) this.warned.emit(describeFoundStart(found));
    this.#toldStart = found?.command;
    // Taken before the start, so that a change during it makes the checks due again.
    const environment = host.environment.digest();
    const { tree, stopped } = await host.ensure(used, signal, data);
    const notes = stopped.map(
      (id) => `Relevo stopped your server (process ${id}) and started the app itself.`,
    );
    if (found) notes.push(describeFoundStart(found));
    if (replays && host.main.url && this.owesWarning) {
      await this.noteWarned();
      this.warned.emit(DATA_WARNING);
      notes.push(`Warning for the user: ${DATA_WARNING}`);
    }
    const commit = await safeGit(root)(['rev-parse', '--verify', 'HEAD']).catch(() => undefined);
    return { tree, environment, commit: commit?.trim(), notes };
  }
}
