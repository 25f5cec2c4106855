// What run_command and process tell the model about a process.
import { clip } from '../context/clip';
import type { ShellProcess } from '../shell/shell-process';
import { unlessAborted } from '../support/abort';
import type { ToolOutput } from './tool';

const SIGNS_OF_A_BLOCK =
  /Read-only file system|EROFS|Operation not permitted|EPERM|Permission denied|EACCES|resource busy|EBUSY|could not write config|\.(ssh|aws|kube|gnupg)\b.*No such file/i;

const SANDBOX_ADVICE =
  'The sandbox may have blocked this. Commands write only in the project, temporary folders and package caches; ' +
  'never to git hooks or config, feature_list.json or .relevo/; and cannot read credentials or use Unix sockets. ' +
  'If there is no other way, repeat the command with outside_sandbox: true, which asks the user.';

/** Waits until the command exits or `limitMs` have passed; or, given `quietMs`, until its output pauses so long. */
export async function waitFor(
  process: ShellProcess,
  wait: { limitMs: number; quietMs?: number },
  signal: AbortSignal,
): Promise<void> {
  const { promise: waited, resolve } = Promise.withResolvers<void>();
  const limit = setTimeout(resolve, wait.limitMs);
  let quiet: NodeJS.Timeout | undefined;
  using _output = process.output.on(() => {
    clearTimeout(quiet);
    if (wait.quietMs !== undefined) quiet = setTimeout(resolve, wait.quietMs);
  });
  try {
    await unlessAborted(
      Promise.race([waited, process.exitCode === undefined ? process.exited : process.ended]),
      signal,
    );
  } finally {
    clearTimeout(limit);
    clearTimeout(quiet);
  }
}

/** By the number of the signal, which a shell adds to 128. */
const CRASHES: Record<number, string> = { 4: 'SIGILL', 6: 'SIGABRT', 11: 'SIGSEGV' };

function statusOf({ id, exitCode, isAlive }: ShellProcess): string {
  if (exitCode === undefined) return `process ${id} is still running`;
  const signal = CRASHES[exitCode - 128];
  return `exit code ${exitCode}${signal ? `, a crash with ${signal}` : ''}${isAlive ? `; what it left in the background goes on as process ${id}` : ''}`;
}

export async function reportOn(
  process: ShellProcess,
  { notes = [], maxChars = Infinity }: { notes?: string[]; maxChars?: number } = {},
): Promise<ToolOutput> {
  // The status is taken first, so that no output can be missing from a process reported as finished.
  const status = statusOf(process);
  const output = clip(await process.takeNewText(), maxChars);
  const advice = process.confined && SIGNS_OF_A_BLOCK.test(output) ? [SANDBOX_ADVICE] : [];
  const lines = [output, ...[status, ...notes, ...advice].map((note) => `[${note}]`)];
  return { text: lines.filter(Boolean).join('\n'), display: { process: process.id } };
}
