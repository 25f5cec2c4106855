// Whatever a command starts inherits a mark in its environment, which names the data folder, the Relevo
// process and the command. Nothing is kept on disk, so no crash can lose track of a process, and a
// process number that has been reused can never be taken for one of ours.
import { createHash, randomBytes } from 'node:crypto';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { signalAll, type SystemProcess, systemProcesses, treesOf } from './process-table';

export const MARK_VARIABLE = 'RELEVO_PROCESS';

const GRACE_MS = 2000;
const POLL_MS = 15;

function folderTag(dataFolder: string): string {
  return createHash('sha256').update(path.resolve(dataFolder)).digest('hex').slice(0, 12);
}

function identity({ pid, started }: SystemProcess): string {
  return `${pid}.${started}`;
}

/** Gives a function that makes a new mark for each command of this Relevo process. */
export async function markMaker(dataFolder: string): Promise<() => string> {
  const self = (await systemProcesses()).find(({ pid }) => pid === process.pid);
  if (!self) throw new Error('Relevo cannot list the processes of this system, so it starts none.');
  return () => `${folderTag(dataFolder)}-${identity(self)}-${randomBytes(6).toString('hex')}`;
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

/** Ends what was started from this data folder by a Relevo process that no longer runs. */
export async function endOrphans(dataFolder: string): Promise<void> {
  const all = await systemProcesses();
  const alive = new Set(all.map(identity));
  const mark = new RegExp(`${MARK_VARIABLE}=${folderTag(dataFolder)}-([^-]+)-`);
  // This Relevo may itself have been started by a command of one that is gone.
  const holdsThisProcess = (root: SystemProcess): boolean =>
    treesOf(all, (each) => each === root).some(({ pid }) => pid === process.pid);
  const ours = new Set(treesOf(all, ({ pid }) => pid === process.pid));

  const orphans = all.filter((each) => {
    const owner = mark.exec(each.environment())?.[1];
    return owner !== undefined && !alive.has(owner) && !ours.has(each) && !holdsThisProcess(each);
  });
  const identities = new Set(orphans.map(identity));
  if (identities.size > 0) await endProcesses((each) => identities.has(identity(each)));
}
