import fs from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';

/**
 * Takes a lock that only one holder has at a time, or gives undefined. It is SQLite's file lock, which
 * the operating system frees however the process ends, so it is never stale.
 */
export function tryLock(file: string): Disposable | undefined {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const holder = new Database(file, { timeout: 0 });
  try {
    holder.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return { [Symbol.dispose]: () => void holder.close() };
  } catch (error) {
    holder.close();
    if (error instanceof Database.SqliteError && error.code === 'SQLITE_BUSY') return undefined;
    throw error;
  }
}
