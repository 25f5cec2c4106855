import type { Permissions } from '../../permissions/permissions';
import type { Shell } from '../../shell/shell';
import type { ShellProcess } from '../../shell/shell-process';
import { unlessAborted } from '../../support/abort';

export const COMMAND_LIMIT_MS = 10 * 60_000;

export interface CommandSpec {
  command: string;
  label: string;
  env?: Record<string, string>;
  cwd?: string;
  writable?: string[];
}

export interface Finished {
  /** Missing when the time ran out. */
  exitCode?: number;
  output: string;
}

export function describeEnding({ exitCode }: Finished): string {
  return exitCode === undefined
    ? `did not end within ${COMMAND_LIMIT_MS / 60_000} minutes`
    : `exited with code ${exitCode}`;
}

/** Runs the project's own commands, confined whenever the agent's are, since the agent writes them. */
export class Commands {
  readonly #shell: Shell;
  readonly #permissions: Pick<Permissions, 'confinesCommands'>;

  constructor(shell: Shell, permissions: Pick<Permissions, 'confinesCommands'>) {
    this.#shell = shell;
    this.#permissions = permissions;
  }

  get areConfined(): boolean {
    return this.#permissions.confinesCommands;
  }

  start(spec: CommandSpec): Promise<ShellProcess> {
    return this.#shell.start({ ...spec, owner: 'app', confined: this.areConfined });
  }

  /** Nothing that the command started outlives it. */
  async runToEnd(spec: CommandSpec, signal: AbortSignal): Promise<Finished> {
    const started = await this.start(spec);
    try {
      return await waitForEnd(started, signal);
    } finally {
      await started.stop();
    }
  }
}

async function waitForEnd(started: ShellProcess, signal: AbortSignal): Promise<Finished> {
  const deadline = AbortSignal.any([signal, AbortSignal.timeout(COMMAND_LIMIT_MS)]);
  const exitCode = await unlessAborted(started.exited, deadline).catch(() => undefined);
  signal.throwIfAborted();
  return { exitCode, output: await started.recentText() };
}
