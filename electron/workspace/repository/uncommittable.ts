// What Relevo never commits.
import fs from 'node:fs';
import path from 'node:path';
import { spellingsOf } from '../../support/redact';
import { entryAt } from '../files/confinement';
import { DEPENDENCY_FOLDERS, isInDependencyFolder } from '../files/dependency-folders';
import { isSecretFile } from '../files/secrets';
import { feed, type Git, repositoryPrograms } from '../git/safe-git';

const MAX_COMMITTED_BYTES = 50 * 1024 ** 2;
const DATABASE_NAME = /\.(db|db3|sqlite3?|duckdb|rdb)(-(wal|shm|journal)|\.wal)?$/i;
const SQLITE_HEADER = 'SQLite format 3\0';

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

/** A secret that the last commit's version of the file holds is in the history already. */
export async function objectionToContent(
  root: string,
  git: Git,
  file: string,
  secrets: string[],
): Promise<string | undefined> {
  const absolute = path.join(root, file);
  const stats = entryAt(absolute);
  if (!stats?.isFile()) return undefined;
  if (stats.size > MAX_COMMITTED_BYTES) return `is over ${MAX_COMMITTED_BYTES / 1024 ** 2} MB`;
  const bytes = fs.readFileSync(absolute);
  if (bytes.toString('latin1', 0, SQLITE_HEADER.length) === SQLITE_HEADER) return 'is a database';
  const held = secrets.flatMap(spellingsOf).filter((spelling) => bytes.includes(spelling));
  if (held.length === 0) return undefined;
  const committed = await git(['cat-file', 'blob', `HEAD:./${file}`]).catch(() => '');
  return held.some((spelling) => !committed.includes(spelling))
    ? "holds one of the project's secrets"
    : undefined;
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
