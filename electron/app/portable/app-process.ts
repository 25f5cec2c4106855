import { portsOf, PortTaken } from '../../shell/portable/ports';
import { type SystemProcess, systemProcesses } from '../../shell/portable/process-table';
import { PortHeld } from './app-failure';

export const COMMAND_LIMIT_MS = 10 * 60_000;

export interface CommandSpec {
  command: string;
  label: string;
  env?: Record<string, string>;
  cwd?: string;
  /** Folders that a confined command may write besides the usual ones. */
  writable?: string[];
}

/** A command with everything that it has started. */
export interface AppProcess {
  readonly command: string;
  readonly exitCode?: number;
  /** Whether the command runs, or anything that it left in the background. */
  readonly isAlive: boolean;
  recentText(): Promise<string>;
  membersAmong(all: SystemProcess[]): SystemProcess[];
  /** For a command in a network of its own: gives the ports of `members`, and lets this process reach them. */
  publishPorts?(members: SystemProcess[]): Promise<number[]>;
  /** Where the sandbox is the likely cause of what the command printed, says so. */
  adviceOn?(output: string): string | undefined;
  stop(): Promise<void>;
}

export interface Finished {
  /** Missing when the time ran out. */
  exitCode?: number;
  output: string;
}

/** Runs the project's commands: on a terminal and in the sandbox in Relevo, and plainly in an exported suite. */
export interface CommandRunner {
  start(spec: CommandSpec): Promise<AppProcess>;
  /** Nothing that the command started outlives it. */
  runToEnd(spec: CommandSpec, signal: AbortSignal): Promise<Finished>;
}

export function describeEnding({ exitCode }: Finished): string {
  return exitCode === undefined
    ? `did not end within ${COMMAND_LIMIT_MS / 60_000} minutes`
    : `exited with code ${exitCode}`;
}

export async function listeningPortsOf(started: AppProcess, members?: SystemProcess[]): Promise<number[]> {
  members ??= started.membersAmong(await systemProcesses());
  if (!started.publishPorts) return portsOf(members);
  return started.publishPorts(members).catch((error: unknown) => {
    throw error instanceof PortTaken ? new PortHeld(error.port, 'another program') : error;
  });
}
