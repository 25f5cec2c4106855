import fs from 'node:fs';
import type { ProtectedFiles } from '../files/protected-files';
import type { Ledger } from './ledger';

export interface Beginning {
  atMs: number;
  /** The checkpoint is taken while the model thinks. */
  tree: Promise<string>;
}

/** How far the project has come, which decides what the agent may settle alone. */
export class Phase {
  /** Set by a long run for its duration. */
  run?: 'initializer' | 'coding' | 'journeys';
  /** How the files stood when each session first took a turn in this process. */
  readonly beginnings = new Map<string, Beginning>();
  readonly #files: ProtectedFiles;
  readonly #ledger: Ledger;
  readonly #wasEmpty: boolean;
  #listIsNew = false;

  constructor(root: string, files: ProtectedFiles, ledger: Ledger) {
    this.#files = files;
    this.#ledger = ledger;
    this.#wasEmpty = fs.readdirSync(root).every((name) => name.startsWith('.'));
  }

  /** Then no data in it can be the user's. */
  get isCreatedByRelevo(): boolean {
    return this.#wasEmpty || this.#ledger.state.createdByRelevo;
  }

  /** In the initializer and, in a conversation that begins the list, until a first check is saved. */
  get isSettingUp(): boolean {
    if (this.run) return this.run === 'initializer';
    const files = this.#files.read();
    return !files.hasList || (this.#listIsNew && files.checks.size === 0);
  }

  async markCreatedByRelevo(): Promise<void> {
    await this.#ledger.update((state) => (state.createdByRelevo = true));
  }

  async noteNewList(): Promise<void> {
    this.#listIsNew = true;
    if (this.#wasEmpty) await this.markCreatedByRelevo();
  }
}
