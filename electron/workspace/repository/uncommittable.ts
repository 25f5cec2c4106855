// What Relevo never commits.
import fs from 'node:fs';
import path from 'node:path';
import { entryAt } from '../files/confinement';
import { DEPENDENCY_FOLDERS, isInDependencyFolder } from '../files/dependency-folders';
import { isSecretFile } from '../files/secrets';
import { feed, type Git, repositoryPrograms } from '../git/safe-git';

const MAX_COMMITTED_BYTES = 50 * 1024 ** 2;
const DATABASE_NAME = /\.(db|db3|sqlite3?|duckdb|rdb)(-(wal|shm|journal)|\.wal)?$/i;
const SQLITE_HEADER = 'SQLite format 3\0';
/** A shorter or plainer value, such as "postgres", turns up in code that gives nothing away. */
const UNMISTAKABLE_SECRET = /^(?=.*\d).{16,}$/s;

/** For the exclude file of a repository that Relevo creates, so that its status stays readable. */
export const DEFAULT_EXCLUDES = [
  ...DEPENDENCY_FOLDERS.map((name) => `${name}/`),
  ...['db', 'sqlite', 'sqlite3'].flatMap((extension) => [`*.${extension}`, `*.${extension}-*`]),
  '.DS_Store',
];

/** Why this file is not to be committed, judged by its name alone. */
export function objectionToName(file: string, isTracked: boolean): string | undefined {
  if (isSecretFile(file)) return 'may hold secrets';
  if (DATABASE_NAME.test(file)) return 'is a database';
  if (file.endsWith('/')) return 'is a repository of its own';
  return !isTracked && isInDependencyFolder(file) ? 'is an installed dependency or a cache' : undefined;
}

export function objectionToContent(root: string, file: string, secrets: string[]): string | undefined {
  const absolute = path.join(root, file);
  const stats = entryAt(absolute);
  if (!stats?.isFile()) return undefined;
  if (stats.size > MAX_COMMITTED_BYTES) return `is over ${MAX_COMMITTED_BYTES / 1024 ** 2} MB`;
  const bytes = fs.readFileSync(absolute);
  if (bytes.toString('latin1', 0, SQLITE_HEADER.length) === SQLITE_HEADER) return 'is a database';
  const leaks = secrets.some((secret) => UNMISTAKABLE_SECRET.test(secret) && bytes.includes(secret));
  return leaks ? "holds one of the project's secrets" : undefined;
}

export const NEEDS_FILTER = "needs a git filter of the repository's, which Relevo does not run";

/** The files that pass through a filter of the repository's. Committed without it, they might go in unencrypted. */
export async function filteredFiles(root: string, git: Git, files: string[]): Promise<Set<string>> {
  const programs = await repositoryPrograms(root);
  if (programs.length === 0) return new Set();
  const output = await feed(git, ['check-attr', '-z', '--stdin', 'filter'], files);
  const records = [...output.matchAll(/([^\0]+)\0filter\0([^\0]*)\0/g)];
  return new Set(
    records.flatMap(([, file = '', filter]) => (programs.includes(`filter.${filter}`) ? [file] : [])),
  );
}
