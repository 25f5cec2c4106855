// Whatever a command starts inherits a mark in its environment, which names the data folder, the Relevo
// process and the command. Nothing is kept on disk, so no crash can lose track of a process, and a
// process number that has been reused can never be taken for one of ours.
import { createHash, randomBytes } from 'node:crypto';
import path from 'node:path';
import { endProcesses, identity } from './portable/end-processes';
import { type SystemProcess, systemProcesses, treesOf } from './portable/process-table';

export { endProcesses };

export const MARK_VARIABLE = 'RELEVO_PROCESS';

function folderTag(dataFolder: string): string {
  return createHash('sha256').update(path.resolve(dataFolder)).digest('hex').slice(0, 12);
}

/** Gives a function that makes a new mark for each command of this Relevo process. */
export async function markMaker(dataFolder: string): Promise<() => string> {
  const self = (await systemProcesses()).find(({ pid }) => pid === process.pid);
  if (!self) throw new Error('Relevo cannot list the processes of this system, so it starts none.');
  return () => `${folderTag(dataFolder)}-${identity(self)}-${randomBytes(6).toString('hex')}`;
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
