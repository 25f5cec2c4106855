import type { FileChange } from '#shared/ipc/changes';
import type { Git } from './safe-git';

const MAX_PATCH_CHARS = 400_000;
const STATUSES: Record<string, FileChange['status']> = { A: 'added', D: 'deleted' };
const DIFF = ['diff', '--no-renames', '--relative', '--src-prefix=a/', '--dst-prefix=b/'];

/** The files that differ between two trees, or between one tree and the files on disk. */
export async function readChanges(git: Git, trees: string[]): Promise<FileChange[]> {
  const output = await git([...DIFF, '--raw', '--numstat', '-z', '--end-of-options', ...trees, '--']);
  const statuses = new Map<string, FileChange['status']>();
  const changes: FileChange[] = [];
  // All the raw records come first, then the counts, which are "-" for a binary file.
  const record = /:[^\0]* (\w)\0([^\0]+)\0|(\d+|-)\t(\d+|-)\t([^\0]+)\0/gy;
  for (const [, letter, rawPath, added, removed, path = ''] of output.matchAll(record)) {
    if (letter && rawPath) statuses.set(rawPath, STATUSES[letter] ?? 'modified');
    else {
      const lines = added === '-' ? undefined : { added: Number(added), removed: Number(removed) };
      changes.push({ path, status: statuses.get(path) ?? 'modified', lines });
    }
  }
  return changes;
}

/** One file's unified diff. Undefined when it is too long to show. */
export async function readPatch(git: Git, trees: string[], file: string): Promise<string | undefined> {
  const patch = await git([...DIFF, '--unified=3', '--end-of-options', ...trees, '--', file]);
  return patch.length > MAX_PATCH_CHARS ? undefined : patch;
}
