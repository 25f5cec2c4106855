import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { writeFileSync } from 'atomically';
import { entryAt, foldersAbove, type ResolvedPath } from './confinement';

const MB = 1024 ** 2;
export const MAX_READ_BYTES = 100 * MB;
export const MAX_WRITE_BYTES = 20 * MB;
const BINARY_PROBE_BYTES = 8000;

export function hashBytes(bytes: Uint8Array): string {
  return hash('sha256', bytes, 'hex').slice(0, 32);
}

export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes);
}

export function refuseOverLimit(name: string, bytes: number, limitBytes: number): void {
  if (bytes <= limitBytes) return;
  throw new Error(
    `${name} is ${Math.ceil(bytes / MB)} MB, over this tool's limit of ${limitBytes / MB} MB. Use run_command for it.`,
  );
}

export function refuseBinary(name: string, bytes: Buffer): void {
  if (!bytes.subarray(0, BINARY_PROBE_BYTES).includes(0)) return;
  throw new Error(
    `${name} is not UTF-8 text: it is binary, or saved as UTF-16. Inspect or convert it with run_command (file, iconv).`,
  );
}

/** Undefined when there is no such file. */
export function readBytes({ absolute, relative }: ResolvedPath, limitBytes: number): Buffer | undefined {
  const stats = entryAt(absolute);
  if (!stats) return undefined;
  if (stats.isDirectory()) throw new Error(`${relative} is a folder. Use list_files to see what it holds.`);
  // Reading a pipe or a device would never end.
  if (!stats.isFile()) throw new Error(`${relative} is not a regular file. Use run_command for it.`);
  refuseOverLimit(relative, stats.size, limitBytes);
  return fs.readFileSync(absolute);
}

/** Throws, with the cause, unless the file can be created or replaced. */
export function refuseUnwritable(root: string, { absolute, relative }: ResolvedPath): void {
  if (!fs.existsSync(root)) throw new Error(`The project's folder, ${root}, is gone. Tell the user.`);
  const blocker = foldersAbove(relative).find((folder) => entryAt(path.join(root, folder))?.isFile());
  if (blocker) throw new Error(`${blocker} is a file, so it cannot hold ${relative}. Use another path.`);
  const stats = entryAt(absolute);
  if (stats && (stats.mode & 0o222) === 0) {
    throw new Error(
      `${relative} is read-only. If it should change, make it writable with run_command first.`,
    );
  }
}

/** Replaces the file whole or not at all, and keeps its mode. */
export function writeBytes(absolute: string, bytes: Uint8Array): void {
  const mode = entryAt(absolute)?.mode;
  fs.mkdirSync(path.dirname(absolute), { recursive: true });
  writeFileSync(absolute, bytes, { fsync: false });
  if (mode !== undefined) fs.chmodSync(absolute, mode);
}
