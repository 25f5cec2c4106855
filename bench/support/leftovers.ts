import { execFileSync } from 'node:child_process';
import fs from 'node:fs';

/** The command lines of all processes that work in `folder`, sandboxes included. */
export function processesIn(folder: string) {
  return execFileSync('ps', ['-A', '-ww', '-o', 'pid=,args='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => workingFolderOf(Number.parseInt(line)) === folder);
}

function workingFolderOf(pid: number) {
  try {
    return fs.readlinkSync(`/proc/${pid}/cwd`);
  } catch {
    // It has ended, or is another user's.
    return undefined;
  }
}
