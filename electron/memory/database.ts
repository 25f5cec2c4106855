import fs from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { errorMessage } from '#shared/error-message';
import { SetupError } from '../support/setup-error';
import { MIGRATIONS } from './migrations';

export type Database = Sqlite.Database;

/** Checking every page of a larger file would slow the launch, so that waits for a sign of damage. */
const ALWAYS_CHECK_UNDER_BYTES = 16 * 1024 ** 2;
const WAIT_FOR_OTHER_PROCESS_MS = 15_000;

const suspicionMarker = (file: string): string => `${file}.suspect`;

function isDamage(error: unknown): boolean {
  return error instanceof Sqlite.SqliteError && /^SQLITE_(CORRUPT|NOTADB)/.test(error.code);
}

function versionOf(database: Database): number {
  return Number(database.pragma('user_version', { simple: true }));
}

/** Reads without writing, so that a file from a newer Relevo stays exactly as it is. */
function isSound(file: string, latestVersion: number): boolean {
  const database = new Sqlite(file, { readonly: true, timeout: WAIT_FOR_OTHER_PROCESS_MS });
  try {
    if (versionOf(database) > latestVersion) {
      throw new SetupError(`${file} was written by a newer version of Relevo. Update Relevo to open it.`);
    }
    const needsCheck =
      fs.statSync(file).size < ALWAYS_CHECK_UNDER_BYTES || fs.existsSync(suspicionMarker(file));
    return !needsCheck || database.pragma('quick_check(1)', { simple: true }) === 'ok';
  } catch (error) {
    if (isDamage(error)) return false;
    throw error;
  } finally {
    database.close();
  }
}

function moveAside(file: string): string {
  const aside = `${file}.damaged-${Date.now()}`;
  for (const suffix of ['', '-wal', '-shm']) {
    if (fs.existsSync(file + suffix)) fs.renameSync(file + suffix, aside + suffix);
  }
  return aside;
}

function migrate(database: Database, migrations: readonly string[]): void {
  const found = versionOf(database);
  if (found === migrations.length) return;
  if (found > 0) database.prepare('VACUUM INTO ?').run(`${database.name}.v${found}-${Date.now()}.backup`);
  database
    .transaction(() => {
      // Read again under the write lock: another process may have migrated meanwhile.
      for (const sql of migrations.slice(versionOf(database))) database.exec(sql);
      database.pragma(`user_version = ${migrations.length}`);
    })
    .immediate();
}

export function openDatabase(
  dataFolder: string,
  warn: (message: string) => void,
  migrations = MIGRATIONS,
): Database {
  const file = path.join(dataFolder, 'relevo.db');
  // Switching to WAL does not wait for other connections, so processes that start together take turns.
  const opening = new Sqlite(`${file}.opening`, { timeout: WAIT_FOR_OTHER_PROCESS_MS });
  try {
    opening.exec('BEGIN EXCLUSIVE');
    if (fs.existsSync(file) && !isSound(file, migrations.length)) {
      warn(
        `The session database was damaged. It is kept as ${moveAside(file)}, and a new one has been started.`,
      );
    }
    fs.rmSync(suspicionMarker(file), { force: true });

    const database = new Sqlite(file, { timeout: WAIT_FOR_OTHER_PROCESS_MS });
    database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON');
    migrate(database, migrations);
    return database;
  } finally {
    opening.close();
  }
}

/** Runs `work`, and puts a failure of the disk or the file in words that a user can act on. */
export function explainingFailure<Value>(database: Database, work: () => Value): Value {
  try {
    return work();
  } catch (cause) {
    if (isDamage(cause)) {
      fs.writeFileSync(suspicionMarker(database.name), '');
      throw new Error('The session database is damaged. Restart Relevo, which will keep it aside.', {
        cause,
      });
    }
    if (cause instanceof Sqlite.SqliteError && /^SQLITE_(FULL|IOERR)/.test(cause.code)) {
      const problem = `The session could not be saved (${errorMessage(cause)})`;
      throw new Error(`${problem}. Free some space for ${database.name}, then continue.`, { cause });
    }
    throw cause;
  }
}
