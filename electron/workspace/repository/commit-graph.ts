import path from 'node:path';
import { pathWithin } from '../files/confinement';
import { readChanges } from '../git/diffs';
import { type Commit, lookUp, readCommits, repositoryRootOf } from '../git/git-facts';
import { feed, type Git, safeGit, splitNul } from '../git/safe-git';
import { workbench, writeCommit } from './draft';
import { type MergedTree, mergeTrees } from './merge-trees';

export interface LoggedCommit extends Commit {
  /** The commits that its message says it reverts, as `git revert` words that. */
  reverts: string[];
}

export type Reverted =
  | { tree: string }
  | {
      conflicts: string[];
      /** The later commit that rests on what was to be reverted. */
      laterCommit?: string;
    };

const REVERTS = /^This reverts commit ([0-9a-f]{40,64})\b/gm;

export const revertLine = (commit: string): string => `This reverts commit ${commit}.`;

/** Reads commits and writes new ones. It moves no ref and changes no file. Paths that it takes are from the project's root. */
export class CommitGraph {
  readonly #git: Git;
  readonly #prefix: string;

  constructor(root: string) {
    const top = repositoryRootOf(root) ?? root;
    this.#git = safeGit(top);
    this.#prefix = top === root ? '' : `${pathWithin(top, root)}/`;
  }

  tipOf(branch: string): Promise<string | undefined> {
    return lookUp(this.#git, ['rev-parse', '--verify', `refs/heads/${branch}`]);
  }

  parentOf(commit: string): Promise<string | undefined> {
    return lookUp(this.#git, ['rev-parse', '--verify', `${commit}^`]);
  }

  mergeBase(one: string, other: string): Promise<string | undefined> {
    return lookUp(this.#git, ['merge-base', one, other]);
  }

  async contains(tip: string, commit: string): Promise<boolean> {
    return (await lookUp(this.#git, ['rev-list', '--count', commit, '--not', tip])) === '0';
  }

  async describe(commit: string): Promise<Commit> {
    const [found] = await readCommits(this.#git, commit, 1);
    return found ?? { id: commit, subject: '' };
  }

  lastChangeOf(file: string, tip: string): Promise<string | undefined> {
    return lookUp(this.#git, ['rev-list', '--max-count=1', tip, '--', this.#prefix + file]);
  }

  /** The descendants of `since` that `bad` has and no good commit has, those that halve them best first. */
  async bisectOrder(since: string, good: string[], bad: string): Promise<string[]> {
    const list = async (...args: string[]): Promise<string[]> =>
      (await this.#git(['rev-list', ...args, '--'])).match(/^[0-9a-f]+/gm) ?? [];
    const descendants = new Set(await list('--ancestry-path', `${since}..${bad}`));
    return (await list('--bisect-all', bad, '--not', ...good)).filter((id) => descendants.has(id));
  }

  /** A child of `tip` with the files of the commit `source`, or `tip` itself if it has those. */
  async followWith(tip: string, source: string, message: string): Promise<string> {
    const [before, after = ''] = (await this.#git(['rev-parse', `${tip}^{tree}`, `${source}^{tree}`])).split(
      '\n',
    );
    return before === after ? tip : writeCommit(this.#git, after, tip, message);
  }

  /** Oldest first, and without merges. With `files`, only the commits that change them. */
  async commitsAfter(since: string | undefined, tip: string, files: string[] = []): Promise<LoggedCommit[]> {
    const flags = ['-z', '--reverse', '--topo-order', '--no-merges', '--format=%H%n%s%n%b'];
    const output = await this.#git(['log', ...flags, since ? `${since}..${tip}` : tip, '--', ...files]);
    return splitNul(output).map((entry) => {
      const [id = '', subject = ''] = entry.split('\n');
      return { id, subject, reverts: [...entry.matchAll(REVERTS)].flatMap(([, commit]) => commit ?? []) };
    });
  }

  /** Gives `read` a temporary folder that holds the commit's version of the JSON files under `paths`. */
  async withJsonFiles<Value>(commit: string, paths: string[], read: (root: string) => Value): Promise<Value> {
    using bench = workbench(this.#git);
    await bench.git(['read-tree', commit]);
    const listed = await bench.git(['ls-files', '-z', '--', ...paths.map((name) => this.#prefix + name)]);
    const files = splitNul(listed).filter((file) => file.endsWith('.json'));
    const folder = path.join(bench.folder, 'files');
    await feed(bench.git, ['checkout-index', `--prefix=${folder}/`, '-z', '--stdin'], files);
    return read(path.join(folder, this.#prefix));
  }

  /** The commit that `ours` becomes by taking in `theirs`: that very one where it can be fast-forwarded. */
  async merge(
    ours: string,
    theirs: string,
    message: string,
  ): Promise<{ commit: string } | { conflicts: string[] }> {
    const base = await this.mergeBase(ours, theirs);
    if (!base) throw new Error('The two branches have no commit in common, so they cannot be merged.');
    if (base === ours || base === theirs) return { commit: base === ours ? theirs : ours };
    const merged = await mergeTrees(this.#git, { base, ours, theirs });
    if ('conflicts' in merged) return merged;
    return { commit: await writeCommit(this.#git, merged.tree, [ours, theirs], message) };
  }

  /** The tree of `tip` without what `commits`, oldest first, did to any file but those in `except`. */
  async revert(tip: string, commits: string[], except: string[]): Promise<Reverted> {
    let tree = tip;
    for (const commit of commits.toReversed()) {
      const theirs = await this.#undone(commit, except);
      const revertOn = (ours: string): Promise<MergedTree> =>
        mergeTrees(this.#git, { base: commit, ours, theirs });
      const merged = await revertOn(tree);
      if ('tree' in merged) {
        tree = merged.tree;
        continue;
      }
      const later = await this.commitsAfter(commit, tip, merged.conflicts);
      const suspects = later.map(({ id }) => id).filter((id) => !commits.includes(id));
      const conflictsAt = async (id: string): Promise<boolean> => 'conflicts' in (await revertOn(id));
      return { ...merged, laterCommit: await findFirst(suspects, conflictsAt) };
    }
    return { tree };
  }

  /** A commit of `tree` on top of `parent`, with these files replaced or, given no text, removed. */
  async commit(
    tree: string,
    parent: string,
    files: ReadonlyMap<string, string | undefined>,
    message: string,
  ): Promise<string> {
    using bench = workbench(this.#git);
    await bench.git(['read-tree', tree]);
    for (const [name, input] of files) {
      const file = this.#prefix + name;
      const blob = input && (await this.#git(['hash-object', '-w', '--stdin'], { input })).trim();
      await bench.git(
        blob
          ? ['update-index', '--add', '--cacheinfo', '100644', blob, file]
          : ['update-index', '--force-remove', '--', file],
      );
    }
    return writeCommit(this.#git, (await bench.git(['write-tree'])).trim(), parent, message);
  }

  async #undone(commit: string, except: string[]): Promise<string> {
    const parent = await this.parentOf(commit);
    if (!parent) throw new Error('The first commit of a repository cannot be reverted.');
    using bench = workbench(this.#git);
    await bench.git(['read-tree', parent]);
    const kept = new Set(except.map((name) => this.#prefix + name));
    const changes = await readChanges(this.#git, [parent, commit]);
    await feed(
      bench.git,
      ['reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul', commit],
      changes.map((change) => change.path).filter((file) => kept.has(file)),
    );
    return (await bench.git(['write-tree'])).trim();
  }
}

/** By bisection. It takes for granted that `holds` is true of the last. */
async function findFirst(
  ids: string[],
  holds: (id: string) => Promise<boolean>,
): Promise<string | undefined> {
  if (ids.length <= 1) return ids[0];
  const [early, late] = [ids.slice(0, ids.length / 2), ids.slice(ids.length / 2)];
  return findFirst((await holds(early.at(-1) ?? '')) ? early : late, holds);
}
