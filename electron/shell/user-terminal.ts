import path from 'node:path';
import { OutputBuffer } from './output-buffer';
import { endProcesses } from './ownership';
import { systemProcesses } from './portable/process-table';
import type { Pty } from './pty';
import { RECENT_LIMITS } from './shell-process';

/** The user's own shell in a tab. The agent can neither read it nor type into it. */
export class UserTerminal {
  readonly id: number;
  readonly label: string;
  readonly #pty: Pty;
  readonly #recent = new OutputBuffer(RECENT_LIMITS);

  constructor(id: number, program: string, pty: Pty) {
    this.id = id;
    this.label = path.parse(program).name;
    this.#pty = pty;
    pty.data.on((text) => this.#recent.add(text));
  }

  recentOutput(): string {
    return this.#recent.read();
  }

  write(input: string): void {
    this.#pty.write(input);
  }

  resize(cols: number, rows: number): void {
    this.#pty.resize(cols, rows);
  }

  /** Ends the shell and its jobs. A program that has detached itself, such as an editor, is the user's to keep. */
  async stop(): Promise<void> {
    if (!this.#pty.isOpen) return;
    const jobs = (await systemProcesses()).filter(({ session }) => session === this.#pty.pid);
    this.#pty.hangUp();
    await endProcesses((each) =>
      jobs.some(({ pid, started }) => pid === each.pid && started === each.started),
    );
  }
}
