// Reads and sets a repository's branches, tags and stash.
import type { RefChange } from '#shared/history';
import { lookUp } from './git-facts';
import type { Git } from './safe-git';

export const STASH = 'refs/stash';

export interface Stash {
  commit: string;
  message: string;
}

export interface Refs {
  /** Branches, tags and notes, by their full name. */
  named: Map<string, string>;
  /** Newest first. */
  stashes: Stash[];
}

function pairsIn(output: string): [string, string][] {
  return [...output.matchAll(/^(\S+) (.*)$/gm)].map(([, first = '', rest = '']) => [first, rest]);
}

/** Newest first. Empty where there is none. */
export async function readReflog(git: Git, ref: string): Promise<Stash[]> {
  const output = await git(['log', '--walk-reflogs', '--format=%H %gs', ref, '--']).catch(() => '');
  return pairsIn(output).map(([commit, message]) => ({ commit, message }));
}

export async function readRefs(git: Git): Promise<Refs> {
  const format = '--format=%(refname) %(objectname)';
  const named = new Map(
    pairsIn(await git(['for-each-ref', format, 'refs/heads', 'refs/tags', 'refs/notes', STASH])),
  );
  return { named, stashes: named.delete(STASH) ? await readReflog(git, STASH) : [] };
}

export function valueOf({ named, stashes }: Refs, { name, before, after }: RefChange): string | undefined {
  return name === STASH
    ? stashes.find(({ commit }) => commit === (before ?? after))?.commit
    : named.get(name);
}

/** Takes each change back, from whatever the ref is now. Stash entries come back in the `order` that they had. */
export async function revertRefs(git: Git, changes: RefChange[], order: Stash[] = []): Promise<void> {
  const now = await readRefs(git);
  for (const { before } of changes) {
    if (before && !(await lookUp(git, ['cat-file', '-t', before])))
      throw new Error(`git has since cleared away the commit ${before}, so it cannot be brought back.`);
  }
  const { stashed = [], named = [] } = Object.groupBy(changes, ({ name }) =>
    name === STASH ? 'stashed' : 'named',
  );
  for (const { name, before } of named) {
    const current = now.named.get(name) ?? '';
    if (before) await git(['update-ref', '-m', 'relevo: put back', name, before, current]);
    else if (current) await git(['update-ref', '-d', name, current]);
  }
  if (stashed.length === 0) return;
  const others = now.stashes.filter(
    ({ commit }) => !stashed.some(({ before, after }) => commit === (before ?? after)),
  );
  const returning = stashed.flatMap(({ before, stashMessage = '' }) =>
    before ? { commit: before, message: stashMessage } : [],
  );
  const placeOf = ({ commit }: Stash): number => order.findIndex((each) => each.commit === commit);
  await writeStashes(
    git,
    now.stashes,
    [...returning, ...others].sort((a, b) => placeOf(a) - placeOf(b)),
  );
}

/** The stash is a stack, so it is taken down to where the two lists part, and built up again. */
async function writeStashes(git: Git, current: Stash[], wanted: Stash[]): Promise<void> {
  const [present, due] = [[...current], [...wanted]];
  while (present.length > 0 && present.at(-1)?.commit === due.at(-1)?.commit) {
    present.pop();
    due.pop();
  }
  if (present.length === current.length) await git(['update-ref', '-d', STASH]);
  else
    for (const _entry of present) await git(['reflog', 'delete', '--updateref', '--rewrite', `${STASH}@{0}`]);
  for (const { commit, message } of due.reverse())
    await git(['update-ref', '--create-reflog', '-m', message || 'stash', STASH, commit]);
}
