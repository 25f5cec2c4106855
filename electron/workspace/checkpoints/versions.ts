// Single files in the checkpoints' store, whatever the ignore rules say of them.
import fs from 'node:fs';
import path from 'node:path';
import { entryAt } from '../files/confinement';
import { OwnFolders } from '../files/own-folders';
import { feed, splitNul } from '../git/safe-git';
import { readModes } from './modes';
import { assess } from './selection';
import type { CheckpointStore } from './store';

/** Those of `files` that are there, belong to the folder itself, and are not too large to keep. */
export function storableAmong(root: string, files: string[]): string[] {
  const folders = new OwnFolders(root);
  return files.filter((file) => !folders.obstacleAbove(file) && assess(root, file) === 'storable');
}

/** A checkpoint of only these files, as they are under `root`. */
export async function captureFiles(store: CheckpointStore, root: string, files: string[]): Promise<string> {
  using scratch = store.scratch(root);
  const storable = storableAmong(root, files);
  await feed(scratch.git, ['update-index', '--add', '--remove', '-z', '--stdin'], storable);
  const id = (await scratch.git(['write-tree'])).trim();
  store.keep(id, [], readModes(root, storable));
  return id;
}

/** A checkpoint of files that are no longer on disk. */
export async function captureContents(
  store: CheckpointStore,
  contents: Map<string, { bytes: Buffer; mode: number }>,
): Promise<string> {
  using folder = store.scratchFolder();
  for (const [file, { bytes, mode }] of contents) {
    fs.mkdirSync(path.dirname(path.join(folder.path, file)), { recursive: true });
    fs.writeFileSync(path.join(folder.path, file), bytes, { mode });
  }
  return await captureFiles(store, folder.path, [...contents.keys()]);
}

/** For each file of a checkpoint, text that is the same only for the same version. */
export async function readVersions(store: CheckpointStore, id: string): Promise<Map<string, string>> {
  const lines = splitNul(await store.git(['ls-tree', '-r', '-z', '--full-tree', id]));
  return new Map(
    lines.map((line) => [line.slice(line.indexOf('\t') + 1), line.slice(0, line.indexOf('\t'))]),
  );
}

/** A checkpoint of `file` as it is in `current`, less its change from `from` to `to`. Undefined where the two overlap. */
export async function subtractChange(
  store: CheckpointStore,
  file: string,
  { current, from, to }: { current: string; from: string; to: string },
): Promise<string | undefined> {
  using folder = store.scratchFolder();
  using scratch = store.scratch();
  const copies: string[] = [];
  for (const [name, id] of Object.entries({ current, to, from })) {
    const prefix = `--prefix=${path.join(folder.path, name)}/`;
    await scratch.git(['read-tree', id]);
    await scratch.git(['checkout-index', '--quiet', prefix, '--', file]).catch(() => undefined);
    copies.push(path.join(folder.path, name, file));
  }
  if (!copies.every((copy) => entryAt(copy)?.isFile())) return undefined;
  return await store.git(['merge-file', '--quiet', ...copies]).then(
    () => captureFiles(store, path.join(folder.path, 'current'), [file]),
    () => undefined,
  );
}
