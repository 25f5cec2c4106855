import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { writeFileSync } from 'atomically';
import { FEATURE_LIST_FILE, RELEVO_FOLDER } from '#shared/features';

interface FileCopy {
  bytes: Buffer;
  /** Changes whenever the file does. No program can set a file's ctime back. */
  stamp: string;
}

/** The files that only Relevo and the user may write, by their path in the project. */
export type Snapshot = ReadonlyMap<string, FileCopy>;

export function digestOf(content: Uint8Array | string | undefined): string {
  return content === undefined ? 'none' : createHash('sha256').update(content).digest('hex').slice(0, 24);
}

/** Timestamps are coarse, so a file this young can change again and keep its stamp. */
const STAMP_GRAIN_MS = 50;

/** Reads only the files that have changed since `previous`. With no such files it costs two system calls. */
export function takeSnapshot(root: string, previous?: Snapshot): Snapshot {
  const files = new Map<string, FileCopy>();
  const visit = (name: string): void => {
    const file = path.join(root, name);
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    if (stats?.isFile()) {
      const isSettled = Date.now() - stats.ctimeMs > STAMP_GRAIN_MS;
      const stamp = isSettled ? `${stats.ino}:${stats.ctimeMs}:${stats.size}` : '';
      const known = previous?.get(name);
      files.set(name, isSettled && known?.stamp === stamp ? known : { stamp, bytes: fs.readFileSync(file) });
    } else if (stats?.isDirectory() && name !== FEATURE_LIST_FILE) {
      for (const child of fs.readdirSync(file, { withFileTypes: true })) {
        if (!child.isSymbolicLink()) visit(`${name}/${child.name}`);
      }
    }
  };
  visit(FEATURE_LIST_FILE);
  visit(RELEVO_FOLDER);
  return files;
}

export function changedPaths(before: Snapshot, after: Snapshot): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter((name) => {
    const [old, now] = [before.get(name), after.get(name)];
    return old !== now && !(old && now?.bytes.equals(old.bytes));
  });
}

/** Writes or, given no content, removes a protected file. Whatever stands in its way goes; links are never followed. */
export function putFile(root: string, name: string, content: Uint8Array | string | undefined): void {
  const parts = name.split('/');
  for (let depth = 1; depth <= parts.length; depth++) {
    const place = path.join(root, ...parts.slice(0, depth));
    const stats = fs.lstatSync(place, { throwIfNoEntry: false });
    const isRightKind = depth < parts.length ? stats?.isDirectory() : stats?.isFile();
    if (stats && !isRightKind) fs.rmSync(place, { recursive: true });
  }
  if (content === undefined) fs.rmSync(path.join(root, name), { force: true });
  else writeFileSync(path.join(root, name), content);
}
