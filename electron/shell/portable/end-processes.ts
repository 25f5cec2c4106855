import { setTimeout as sleep } from 'node:timers/promises';
import { signalAll, type SystemProcess, systemProcesses, treesOf } from './process-table';

const GRACE_MS = 2000;
const POLL_MS = 15;

export function identity({ pid, started }: SystemProcess): string {
  return `${pid}.${started}`;
}

async function untilNone(find: () => Promise<SystemProcess[]>, signal?: NodeJS.Signals): Promise<void> {
  const deadline = Date.now() + GRACE_MS;
  for (let left = await find(); left.length > 0 && Date.now() < deadline; left = await find()) {
    if (signal) signalAll(left, signal);
    await sleep(POLL_MS);
  }
}

/** The processes that only hold a command's terminal and sandbox up. */
interface Scaffold {
  isMember: (each: SystemProcess) => boolean;
  finished: () => Promise<unknown>;
}

/** Asks the processes to end, and kills what is left after a grace. The scaffold is killed last. */
export async function endProcesses(
  isRoot: (each: SystemProcess) => boolean,
  scaffold?: Scaffold,
): Promise<void> {
  // One that was found through its parent must stay in sight when that parent ends first.
  const seen = new Set<string>();
  async function members(): Promise<SystemProcess[]> {
    const found = treesOf(await systemProcesses(), (each) => seen.has(identity(each)) || isRoot(each));
    for (const each of found) seen.add(identity(each));
    return found;
  }
  const workers = async (): Promise<SystemProcess[]> =>
    (await members()).filter((each) => !scaffold?.isMember(each));

  const running = await workers();
  signalAll(running, 'SIGTERM');
  await untilNone(workers);
  await untilNone(workers, 'SIGKILL');
  // A command that has not begun must not get the time to.
  if (running.length > 0) await scaffold?.finished();
  await untilNone(members, 'SIGKILL');
}
