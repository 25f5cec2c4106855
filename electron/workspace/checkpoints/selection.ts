// Which of a folder's files belong in a checkpoint.
import fs from 'node:fs';
import path from 'node:path';
import { entryAt, HARNESS_PATHS, pathWithin } from '../files/confinement';
import { DEPENDENCY_FOLDERS } from '../files/dependency-folders';
import { OwnFolders } from '../files/own-folders';
import { repositoryRootOf } from '../git/git-facts';
import { safeGit, splitNul } from '../git/safe-git';
import type { CheckpointStore } from './store';

const MAX_FILES = 250_000;
const MAX_FILE_BYTES = 20 * 1024 ** 2;
const MAX_BUILD_FOLDER_BYTES = 5 * 1024 ** 2;
const BUILD_FOLDER = /^(.*?\/)??(build|dist|out|target|coverage|\.cache)(?=\/)/;
const LIST = [
  'ls-files',
  '-z',
  '-t',
  '--cached',
  '--others',
  '--exclude-standard',
  ...DEPENDENCY_FOLDERS.map((name) => `--exclude=${name}/`),
];

export interface Selection {
  files: Set<string>;
  /** Nested repositories and large build output. */
  leftOut: Set<string>;
}

/** The user's repository knows best what is ignored. Without one, or in a folder that it ignores whole, the store stands in. */
async function listCandidates(root: string, store: CheckpointStore): Promise<string[]> {
  const listing = repositoryRootOf(root) ? await safeGit(root)(LIST).catch(() => '') : '';
  if (listing) return splitNul(listing);
  using empty = store.scratch();
  return splitNul(await empty.git(LIST));
}

/** The feature list and the checks describe the code, so they go back with it even where they are ignored. */
function harnessFiles(root: string): string[] {
  return HARNESS_PATHS.flatMap((name) => {
    const stats = entryAt(path.join(root, name));
    if (!stats?.isDirectory()) return stats ? [name] : [];
    const entries = fs.readdirSync(path.join(root, name), { recursive: true, withFileTypes: true });
    return entries
      .filter((entry) => entry.isFile())
      .flatMap((entry) => pathWithin(root, path.join(entry.parentPath, entry.name)) ?? []);
  });
}

function largeBuildFolders(root: string, untracked: string[]): Set<string> {
  const sizes = new Map<string, number>();
  for (const file of untracked) {
    const folder = BUILD_FOLDER.exec(file)?.[0];
    if (!folder) continue;
    const bytes = sizes.get(folder) ?? 0;
    if (bytes <= MAX_BUILD_FOLDER_BYTES)
      sizes.set(folder, bytes + (entryAt(path.join(root, file))?.size ?? 0));
  }
  return new Set(sizes.keys().filter((folder) => (sizes.get(folder) ?? 0) > MAX_BUILD_FOLDER_BYTES));
}

/** `excluded` is a folder to pass over, by its path from the root. */
export async function selectFiles(
  root: string,
  store: CheckpointStore,
  excluded?: string,
): Promise<Selection> {
  const candidates = await listCandidates(root, store);
  if (candidates.length > MAX_FILES) {
    throw new Error(
      `This folder has over ${MAX_FILES.toLocaleString('en')} files, too many to checkpoint. Ignore some in .gitignore, or open a subfolder.`,
    );
  }
  const tracked: string[] = [];
  const untracked: string[] = [];
  for (const line of candidates) (line.startsWith('?') ? untracked : tracked).push(line.slice(2));

  const spared = store.spared();
  const leftOut = largeBuildFolders(root, untracked);
  const wanted = untracked.filter(
    (file) => !spared.has(file) && !leftOut.has(BUILD_FOLDER.exec(file)?.[0] ?? ''),
  );
  const folders = new OwnFolders(root);
  const files = new Set<string>();
  for (const file of [...tracked, ...wanted, ...harnessFiles(root)]) {
    if (excluded && file.startsWith(`${excluded}/`)) continue;
    // git lists a nested repository as "name/", which makes it its own obstacle.
    const obstacle = folders.obstacleAbove(file);
    if (!obstacle) files.add(file);
    else if (entryAt(path.join(root, obstacle))?.isDirectory()) leftOut.add(obstacle);
  }
  return { files, leftOut };
}

/** Whether a selected file can be stored as it is now. */
export function assess(root: string, file: string): 'storable' | 'absent' | 'left-out' {
  const absolute = path.join(root, file);
  const stats = entryAt(absolute);
  if (!stats) return 'absent';
  if (stats.isSymbolicLink()) return 'storable';
  if (stats.isDirectory()) return fs.existsSync(path.join(absolute, '.git')) ? 'left-out' : 'absent';
  if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return 'left-out';
  try {
    fs.accessSync(absolute, fs.constants.R_OK);
    return 'storable';
  } catch {
    return 'left-out';
  }
}
