import fs from 'node:fs';
import path from 'node:path';
import type { FileChange, LeftOut } from '#shared/ipc/changes';
import { SetupError } from '../../support/setup-error';
import { entryAt, HARNESS_PATHS, isAmong } from '../files/confinement';
import { isInDependencyFolder } from '../files/dependency-folders';
import { OwnFolders } from '../files/own-folders';
import { readChanges, readPatch } from '../git/diffs';
import {
  type Commit,
  type Head,
  lookUp,
  readCommits,
  readHead,
  readStatus,
  repositoryRootOf,
} from '../git/git-facts';
import { copyIndex } from '../git/index-file';
import { removeFiles, writeFiles } from '../git/restore';
import { feed, type Git, safeGit } from '../git/safe-git';
import { type Draft, draftCommit, workbench, writeCommit } from './draft';
import { EarlierChanges } from './earlier-changes';
import { nestedRepositories } from './ignored-files';
import { DEFAULT_EXCLUDES, filteredFiles, NEEDS_FILTER, objectionToName } from './uncommittable';

export interface CommitOptions {
  message: string;
  /** The id from `recordEarlierChanges`. */
  earlier?: string;
  /** Values that must not enter the history. */
  secrets?: string[];
}

const MAX_LISTED_COMMITS = 200;
const MAX_LISTED_NEW_FILES = 2000;
const PATHS_FROM_INPUT = ['--pathspec-from-file=-', '--pathspec-file-nul'];
const UNFINISHED_OPERATIONS = [
  'MERGE_HEAD',
  'CHERRY_PICK_HEAD',
  'REVERT_HEAD',
  'rebase-merge',
  'rebase-apply',
];

/** The user's own repository. Paths are from the project's root, and nothing outside it is committed or changed. */
export class Repository {
  readonly #root: string;
  readonly #shelf: string;
  readonly #git: Git;

  constructor({ root, projectFolder }: { root: string; projectFolder: string }) {
    this.#root = root;
    this.#shelf = path.join(projectFolder, 'earlier-changes');
    this.#git = safeGit(root);
  }

  /** False too in a folder that the repository around it ignores. */
  async exists(): Promise<boolean> {
    const top = repositoryRootOf(this.#root);
    if (!top || top === this.#root) return top !== undefined;
    const env = { GIT_LITERAL_PATHSPECS: '0' };
    return this.#git(['check-ignore', '--quiet', '--', this.#root], { env }).then(
      () => false,
      () => true,
    );
  }

  /** Creates a repository unless there is one, and tells whether it did. */
  async init(): Promise<boolean> {
    if (await this.exists()) return false;
    await this.#git(['init', '--quiet', '--initial-branch=main']);
    const excludeFile = path.join(this.#root, '.git', 'info', 'exclude');
    fs.mkdirSync(path.dirname(excludeFile), { recursive: true });
    fs.appendFileSync(excludeFile, `${DEFAULT_EXCLUDES.join('\n')}\n`);
    return true;
  }

  head(): Promise<Head> {
    return readHead(this.#git);
  }

  /** Newest first. */
  async log(count: number): Promise<Commit[]> {
    const { commit } = await this.head();
    return commit ? readCommits(this.#git, commit, count) : [];
  }

  /** Newest first. Empty when `commit` is no longer known. */
  commitsSince(commit: string): Promise<Commit[]> {
    return readCommits(this.#git, `${commit}..HEAD`, MAX_LISTED_COMMITS).catch(() => []);
  }

  /** Moves to a new branch at the head, which changes no file. Gives its name, numbered if `name` is taken. */
  async startBranch(name: string): Promise<string> {
    await this.refuseUnfinished();
    const { commit } = await this.head();
    const branch = commit ? await this.createBranch(name, commit) : name;
    await this.#git(['symbolic-ref', '-m', 'relevo: start a branch', 'HEAD', `refs/heads/${branch}`]);
    return branch;
  }

  /** Notes what is uncommitted or ignored now as the user's, apart from Relevo's own files and `except`. Gives an id. */
  async recordEarlierChanges(except: string[] = []): Promise<string> {
    await this.refuseUnfinished();
    const ours = new Set([...HARNESS_PATHS, ...except]);
    const entries = (await readStatus(this.#git, 'all', 'matching')).filter(
      (entry) => !isAmong(entry.path, ours),
    );
    const changed = entries.filter(
      ({ code, path: file }) => code !== '!!' && !objectionToName(file, code !== '??'),
    );
    return EarlierChanges.record(this.#root, this.#shelf, {
      changed: changed.map((entry) => entry.path),
      ignored: entries.filter(({ code }) => code === '!!').map((entry) => entry.path),
    });
  }

  /** Adds to a record those of `files` that are uncommitted, as they are now. */
  async addEarlierChanges(id: string, files: string[]): Promise<void> {
    if (files.length === 0) return;
    const [wanted, ours] = [new Set(files), new Set(HARNESS_PATHS)];
    const changed = (await readStatus(this.#git, 'all')).map((entry) => entry.path);
    this.#earlier(id)?.add(changed.filter((file) => wanted.has(file) && !isAmong(file, ours)));
  }

  forgetEarlierChanges(id: string): void {
    fs.rmSync(path.join(this.#shelf, id), { recursive: true, force: true });
  }

  /** A commit of the files on disk, on top of the head, that no branch points to. */
  async draft(options: CommitOptions): Promise<Draft> {
    const { commit: parent } = await this.head();
    return draftCommit(this.#root, this.#git, parent, {
      ...options,
      earlier: this.#earlier(options.earlier),
    });
  }

  /** Gives a folder with no history and no files a commit to start from. */
  async commitNothing(message: string): Promise<void> {
    await this.#moveHead(
      undefined,
      await writeCommit(this.#git, await this.#treeOf('HEAD'), undefined, message),
      [],
    );
  }

  /** Undefined when the commit has no such file. */
  textAt(commit: string, file: string): Promise<string | undefined> {
    return this.#git(['cat-file', 'blob', `${commit}:./${file}`]).catch(() => undefined);
  }

  /** Newest first. */
  commitsBetween(from: string, to: string): Promise<Commit[]> {
    return readCommits(this.#git, `${from}..${to}`, MAX_LISTED_COMMITS).catch(() => []);
  }

  changesBetween(from: string, to: string): Promise<FileChange[]> {
    return readChanges(this.#git, [from, to]);
  }

  /** Whether anyone but Relevo and its agent has moved the branch since it was at `commit`. */
  async wasMovedByUser(branch: string, commit: string): Promise<boolean> {
    const log = await lookUp(this.#git, [
      'log',
      '--walk-reflogs',
      '--format=%H %gs',
      `refs/heads/${branch}`,
      '--',
    ]);
    const moves = log?.split('\n') ?? [];
    const since = moves.findIndex((move) => move.startsWith(commit));
    return since === -1
      ? (await this.head()).commit !== commit
      : moves.slice(0, since).some((move) => !/^\w+ relevo/.test(move));
  }

  /** The folders below `root` that are repositories of their own. */
  nested(root = this.#root): Promise<string[]> {
    return nestedRepositories(root, safeGit(root));
  }

  earlierChanges(id: string): EarlierChanges {
    return new EarlierChanges(this.#root, this.#shelf, id);
  }

  /** Commits the files on disk, or `only` these. What the user has staged in other files stays staged. */
  async commit(options: CommitOptions & { only?: string[] }): Promise<Draft> {
    await this.refuseUnfinished();
    const { commit: parent } = await this.head();
    const draft = await draftCommit(this.#root, this.#git, parent, {
      ...options,
      earlier: this.#earlier(options.earlier),
    });
    if (draft.commit) await this.#moveHead(parent, draft.commit, draft.files);
    return draft;
  }

  /**
   * Puts all work since the commit `good` on a new branch, and returns the current branch and the files to
   * `good`. Files in `keep`, ignored files, what is never committed and the user's earlier changes stay.
   */
  async rollBack(
    options: CommitOptions & { good: string; branch: string; keep: string[] },
  ): Promise<{ branch?: string; leftOut: LeftOut[]; takenBack: string[] }> {
    await this.refuseUnfinished();
    const { good } = options;
    const earlier = this.#earlier(options.earlier);
    const { commit: head = good } = await this.head();
    const { commit: work = head, leftOut } = await draftCommit(this.#root, this.#git, head, {
      ...options,
      earlier,
    });
    const branch = work === good ? undefined : await this.createBranch(options.branch, work);

    const changes = await readChanges(this.#git, [work, good]);
    const staying = new Set([
      ...options.keep,
      ...leftOut.map((entry) => entry.path),
      ...(earlier?.changed ?? []),
    ]);
    const stays = ({ path: file, status }: FileChange): boolean =>
      isAmong(file, staying) ||
      earlier?.isUntouchable(file) === true ||
      (status === 'deleted' && !!objectionToName(file, false));
    await this.#checkOut(
      good,
      changes.filter((change) => !stays(change)),
    );
    const folders = new OwnFolders(this.#root);
    for (const file of earlier?.changed ?? []) {
      const isDue =
        !isAmong(file, new Set(options.keep)) && !folders.obstacleAbove(file) && !earlier?.isAsItWas(file);
      if (isDue) earlier?.putBack(file);
    }
    await this.#moveHead(
      head,
      good,
      changes.map((change) => change.path),
    );
    return {
      branch,
      leftOut,
      takenBack: changes.filter((change) => !stays(change)).map((change) => change.path),
    };
  }

  async changesOf(commit: string): Promise<FileChange[]> {
    return readChanges(this.#git, [await this.#treeOf(`${commit}^`), commit]);
  }

  /** Undefined when the diff is too long to show. */
  async patchOf(commit: string, file: string): Promise<string | undefined> {
    return readPatch(this.#git, [await this.#treeOf(`${commit}^`), commit], file);
  }

  /** How the files on disk differ from the head, untracked ones included. */
  async uncommitted(): Promise<FileChange[]> {
    const status = await readStatus(this.#git, 'all');
    const untracked = status
      .filter(({ code, path: file }) => code === '??' && !file.endsWith('/') && !isInDependencyFolder(file))
      .map((entry) => entry.path);
    return this.#compareWithHead(untracked.slice(0, MAX_LISTED_NEW_FILES), readChanges);
  }

  uncommittedPatch(file: string): Promise<string | undefined> {
    const present = entryAt(path.join(this.#root, file)) ? [file] : [];
    return this.#compareWithHead(present, (git, trees) => readPatch(git, trees, file));
  }

  /** Returns one file on disk to what the head has, or removes it if the head has none. The index stays as it is. */
  async discard(file: string): Promise<void> {
    if ((await filteredFiles(this.#root, this.#git, [file])).size > 0)
      throw new Error(`${file} ${NEEDS_FILTER}.`);
    const tree = await this.#treeOf('HEAD');
    const isInHead = (await this.#git(['ls-tree', '--name-only', tree, '--', file])) !== '';
    await this.#checkOut(tree, [{ path: file, status: isInHead ? 'modified' : 'deleted' }]);
  }

  async #compareWithHead<Value>(
    untracked: string[],
    read: (git: Git, trees: string[]) => Promise<Value>,
  ): Promise<Value> {
    using bench = workbench(this.#git);
    const [[indexFile = ''], tree] = await Promise.all([this.#gitPaths(['index']), this.#treeOf('HEAD')]);
    copyIndex(indexFile, bench.indexFile);
    await feed(bench.git, ['add', '--intent-to-add', '--force', ...PATHS_FROM_INPUT], untracked);
    return await read(bench.git, [tree]);
  }

  async #checkOut(tree: string, changes: FileChange[]): Promise<void> {
    using bench = workbench(this.#git);
    await bench.git(['read-tree', tree]);
    const folders = new OwnFolders(this.#root);
    const { deleted = [], added = [], modified = [] } = Object.groupBy(changes, (change) => change.status);
    removeFiles(
      this.#root,
      deleted.map((change) => change.path).filter((file) => !folders.obstacleAbove(file)),
    );
    const replaceable = new Set(modified.map((change) => change.path));
    const files = [...added.map((change) => change.path), ...replaceable];
    await writeFiles(this.#root, bench.git, files, (file) => replaceable.has(file));
  }

  /** The index goes first: if Relevo is killed between the two, the files merely show as staged. */
  async #moveHead(from: string | undefined, to: string, files: string[]): Promise<void> {
    await feed(this.#git, ['reset', '--quiet', ...PATHS_FROM_INPUT, to], files);
    await this.#git(['update-ref', '-m', 'relevo', 'HEAD', to, from ?? '']);
  }

  /** Gives its name, numbered if `name` is taken. */
  async createBranch(name: string, commit: string): Promise<string> {
    const taken = (await this.#git(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads'])).split(
      '\n',
    );
    // A branch cannot lie under another one.
    const base = taken.some((other) => name.startsWith(`${other}/`)) ? name.replaceAll('/', '-') : name;
    let branch = base;
    for (let number = 2; taken.some((other) => `${other}/`.startsWith(`${branch}/`)); number++)
      branch = `${base}-${number}`;
    await this.#git(['update-ref', `refs/heads/${branch}`, commit, '']);
    return branch;
  }

  /** The empty tree where there is no such commit. */
  async #treeOf(commit: string): Promise<string> {
    const tree = await lookUp(this.#git, ['rev-parse', '--verify', '--end-of-options', `${commit}^{tree}`]);
    return tree ?? (await this.#git(['hash-object', '-t', 'tree', '/dev/null'])).trim();
  }

  async #gitPaths(names: string[]): Promise<string[]> {
    const output = await this.#git(['rev-parse', ...names.flatMap((name) => ['--git-path', name])]);
    return output
      .trimEnd()
      .split('\n')
      .map((file) => path.resolve(this.#root, file));
  }

  /** Whether a merge, rebase or cherry-pick is under way. */
  async isUnfinished(): Promise<boolean> {
    return (await this.#gitPaths(UNFINISHED_OPERATIONS)).some((file) => fs.existsSync(file));
  }

  async refuseUnfinished(): Promise<void> {
    if (!(await this.isUnfinished())) return;
    throw new SetupError(
      'The repository is in the middle of a merge, rebase or cherry-pick. Finish or abort it first.',
    );
  }

  #earlier(id: string | undefined): EarlierChanges | undefined {
    return id === undefined ? undefined : this.earlierChanges(id);
  }
}
