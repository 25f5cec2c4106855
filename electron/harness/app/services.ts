import { setTimeout as sleep } from 'node:timers/promises';
import type { Shell } from '../../shell/shell';
import { AppFailure } from './app-failure';

const POLL_MS = 100;
/** A command that stays in the foreground is taken to be up once it listens, or has been silent for this long. */
const SILENCE_MS = 20_000;

/** Starts what the app depends on, such as containers. Only the user sets this command, so it is not confined. */
export async function startServices(shell: Shell, command: string, signal: AbortSignal): Promise<void> {
  const started = await shell.start({ command, owner: 'app', confined: false, label: 'services' });
  let lastOutputAt = Date.now();
  using _listener = started.output.on(() => (lastOutputAt = Date.now()));
  while (started.exitCode === undefined && Date.now() - lastOutputAt < SILENCE_MS) {
    if ((await shell.listeningPorts(started)).length > 0) return;
    await sleep(POLL_MS, undefined, { signal });
  }
  if (!started.exitCode) return;
  const cause = `The services command \`${command}\` exited with code ${started.exitCode}.`;
  throw new AppFailure('broken', cause, await started.recentText());
}
