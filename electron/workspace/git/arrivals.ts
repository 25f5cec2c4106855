import { safeGit, splitNul } from './safe-git';

const MAX_REFLOG_ENTRIES = 200;
const MOVE_WITHOUT_COMMIT = /^HEAD@\{(\d+)\} (\w+) (?!commit)/m;

/** Whether these files are just as a checkout, pull, merge or reset since `sinceMs` left them. A commit brings nothing. */
export async function cameWithGit(root: string, files: string[], sinceMs: number): Promise<boolean> {
  const git = safeGit(root);
  const log = ['log', '--walk-reflogs', `-${MAX_REFLOG_ENTRIES}`, '--date=unix', '--format=%gd %H %gs'];
  // A folder with no repository, or no commit, has no reflog.
  const [, seconds, commit] = MOVE_WITHOUT_COMMIT.exec(await git(log).catch(() => '')) ?? [];
  if (!commit || Number(seconds) < Math.floor(sinceMs / 1000)) return false;
  const changed = await git(['diff', '--name-only', '--no-renames', '--relative', '-z', commit, '--']);
  const untracked = await git(['ls-files', '--others', '-z', '--', ...new Set(files.map(topOf))]);
  return new Set(splitNul(changed + untracked)).isDisjointFrom(new Set(files));
}

const topOf = (file: string): string => file.replace(/\/.*/s, '');
