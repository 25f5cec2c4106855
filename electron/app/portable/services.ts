import { setTimeout as sleep } from 'node:timers/promises';
import { AppFailure } from './app-failure';
import { type AppProcess, listeningPortsOf } from './app-process';

const POLL_MS = 100;
/** A command that stays in the foreground is taken to be up once it listens, or has been silent for this long. */
const SILENCE_MS = 20_000;

/** Waits for the command that starts what the app depends on, such as containers. */
export async function waitForServices(started: AppProcess, signal: AbortSignal): Promise<void> {
  let last = { output: '', at: Date.now() };
  while (started.exitCode === undefined && Date.now() - last.at < SILENCE_MS) {
    if ((await listeningPortsOf(started)).length > 0) return;
    await sleep(POLL_MS, undefined, { signal });
    const output = await started.recentText();
    if (output !== last.output) last = { output, at: Date.now() };
  }
  if (!started.exitCode) return;
  const cause = `The services command \`${started.command}\` exited with code ${started.exitCode}.`;
  throw new AppFailure('broken', cause, await started.recentText());
}
