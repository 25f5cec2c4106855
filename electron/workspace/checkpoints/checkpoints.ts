import fs from 'node:fs';
import path from 'node:path';
import type { FileChange } from '#shared/ipc/changes';
import { Emitter } from '../../support/emitter';
import { Mutex } from '../../support/mutex';
import { dataFolderWithin, entryAt, isAmong } from '../files/confinement';
import { readChanges, readPatch } from '../git/diffs';
import { copyIndex } from '../git/index-file';
import { removeFiles, writeFiles } from '../git/restore';
import { feed, type Git, splitNul } from '../git/safe-git';
import { History } from './history';
import { type Modes, readModes } from './modes';
import { assess, type Selection, selectFiles } from './selection';
import { CheckpointStore } from './store';
import { stampTree } from './tree-stamp';
import { captureContents, captureFiles, readVersions, storableAmong, subtractChange } from './versions';

const MAX_STORE_BYTES = 500 * 1024 ** 2;
/** Past this, a file's mode is read again only when git sees that the file has changed. */
const MAX_MODES_READ = 3000;

interface Snapshot {
  id: string;
  files: Set<string>;
  index: Buffer | undefined;
  modes?: Modes;
}

/** Snapshots of the project's files, in a git directory of Relevo's own. The user's repository is only read. */
export class Checkpoints {
  /** Relevo itself has put files back, the feature list and the checks among them. */
  readonly restored = new Emitter();
  readonly history: History;
  readonly #root: string;
  readonly #ownData: string | undefined;
  readonly #store: CheckpointStore;
  readonly #mutex = new Mutex();
  #latest?: Snapshot;
  #latestStillStands = (): boolean => false;

  /** All checkouts of a project share one store, so each but the user's brings an `indexFile` of its own. */
  constructor(options: { root: string; projectFolder: string; dataFolder?: string; indexFile?: string }) {
    this.#root = options.root;
    this.history = new History(options.root, path.join(options.projectFolder, 'history'));
    this.#ownData = dataFolderWithin(options.root, options.dataFolder ?? options.projectFolder);
    this.#store = new CheckpointStore(
      options.root,
      path.join(options.projectFolder, 'checkpoints-v1.git'),
      options.indexFile,
    );
  }

  /** The id stays the same while the files do. */
  take(): Promise<string> {
    return this.#mutex.run(async () => {
      const id = this.#latest?.id;
      return id && this.#latestStillStands() && this.#store.has(id) ? id : (await this.#snapshot()).id;
    });
  }

  /**
   * Puts the files, or `only` these, back as they were. What it replaces is checkpointed first, and what
   * no checkpoint holds is never touched. Gives the paths that it left alone for that reason.
   */
  restore(id: string, only?: string[]): Promise<string[]> {
    return this.#mutex.run(async () => {
      this.#demand(id);
      const current = await this.#snapshot();
      const changes = await readChanges(this.#store.git, [current.id, id]);
      const chosen = only && new Set(only);
      const wanted = changes.filter((change) => chosen?.has(change.path) ?? true);
      return this.#replacing(pathsOf(wanted), () => this.#apply(id, current, wanted));
    });
  }

  /** A checkpoint of only these files, ignored or not. */
  capture(files: string[]): Promise<string> {
    return captureFiles(this.#store, this.#root, files);
  }

  captureContents(contents: Parameters<typeof captureContents>[1]): Promise<string> {
    return captureContents(this.#store, contents);
  }

  /** Makes files that were just captured what they are in a checkpoint, ignored or not. Gives those that it could not. */
  put(id: string, files: string[]): Promise<string[]> {
    return this.#mutex.run(async () => {
      const versions = await this.versions(id);
      const saved = new Set(storableAmong(this.#root, files));
      const { held = [], surplus = [] } = Object.groupBy(files, (file) =>
        versions.has(file) ? 'held' : 'surplus',
      );
      using scratch = this.#store.scratch();
      await scratch.git(['read-tree', id]);
      return await this.#replacing(files, async () => {
        removeFiles(
          this.#root,
          surplus.filter((file) => saved.has(file)),
        );
        const modes = this.#store.modesOf(id);
        const blocked = await writeFiles(this.#root, scratch.git, held, (file) => saved.has(file), modes);
        return [...blocked, ...surplus.filter((file) => assess(this.#root, file) === 'left-out')];
      });
    });
  }

  async versions(id: string): Promise<Map<string, string>> {
    this.#demand(id);
    return readVersions(this.#store, id);
  }

  /** A checkpoint of a file as it is now, less its change in `range`. Undefined where later changes overlap that one. */
  async subtract(file: string, range: { from: string; to: string }): Promise<string | undefined> {
    this.#demand(range.from, range.to);
    return subtractChange(this.#store, file, { ...range, current: await this.capture([file]) });
  }

  /** False once it has been pruned. */
  has(id: string): boolean {
    return this.#store.has(id);
  }

  /** Whether this file is there, and yet not in the last checkpoint taken. */
  leavesOut(file: string): boolean {
    return !this.#latest?.files.has(file) && entryAt(path.join(this.#root, file))?.isFile() === true;
  }

  /** Without `to`, up to the files as they are now. */
  async changes(from: string, to?: string): Promise<FileChange[]> {
    const target = to ?? (await this.take());
    this.#demand(from, target);
    const changes = await readChanges(this.#store.git, [from, target]);
    // A file also leaves the checkpoints when it becomes ignored or too large.
    const isStillThere = (file: string): boolean =>
      this.#latest?.id === target && entryAt(path.join(this.#root, file))?.isFile() === true;
    return changes.filter((change) => change.status !== 'deleted' || !isStillThere(change.path));
  }

  /** Undefined when the diff is too long to show. */
  async patch(from: string, to: string, file: string): Promise<string | undefined> {
    this.#demand(from, to);
    return readPatch(this.#store.git, [from, to], file);
  }

  prune(maxBytes = MAX_STORE_BYTES): Promise<void> {
    return this.#store.prune(maxBytes, this.history.prune());
  }

  #demand(...ids: string[]): void {
    if (ids.every((id) => this.#store.has(id))) return;
    throw new Error('The files of that moment are no longer kept: old checkpoints are pruned.');
  }

  #select(): Promise<Selection> {
    return selectFiles(this.#root, this.#store, this.#ownData);
  }

  async #snapshot(): Promise<Snapshot> {
    if (!fs.existsSync(this.#root)) throw new Error(`The project's folder, ${this.#root}, is gone.`);
    try {
      return await this.#update();
    } catch {
      // A file may have changed under git's hands, or a power cut damaged the index, which is only a cache.
      fs.rmSync(this.#store.indexFile, { force: true });
      return this.#update();
    }
  }

  async #update(): Promise<Snapshot> {
    const startedAtMs = Date.now();
    using scratch = this.#store.scratch();
    const index = copyIndex(this.#store.indexFile, scratch.file);
    const known = index && this.#latest?.index?.equals(index) ? this.#latest : undefined;
    const [selection, indexed, touched] = await Promise.all([
      this.#select(),
      known?.files ?? pathSet(scratch.git, ['ls-files', '-z']),
      pathSet(scratch.git, ['diff-files', '--name-only', '-z']),
    ]);

    const { files, leftOut } = selection;
    const stale = [...files].filter((file) => touched.has(file) || !indexed.has(file));
    const assessed = Object.groupBy(stale, (file) => assess(this.#root, file));
    const { storable = [], absent = [], 'left-out': unstorable = [] } = assessed;
    for (const file of [...absent, ...unstorable]) files.delete(file);
    const removed = [...indexed.difference(files)];

    let latest = known;
    if (!latest || storable.length > 0 || removed.length > 0) {
      await feed(scratch.git, ['update-index', '--force-remove', '-z', '--stdin'], removed);
      await feed(scratch.git, ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], storable);
      const id = (await scratch.git(['write-tree'])).trim();
      latest = { id, files, index: fs.existsSync(scratch.file) ? fs.readFileSync(scratch.file) : undefined };
      if (latest.index) fs.renameSync(scratch.file, this.#store.indexFile);
    }
    const modes =
      known && files.size > MAX_MODES_READ
        ? readModes(this.#root, [...storable, ...removed], known.modes)
        : readModes(this.#root, files);
    this.#store.keep(latest.id, [...leftOut, ...unstorable], modes);
    this.#latest = { ...latest, modes };
    this.#latestStillStands = stampTree(this.#root, [...files, ...absent, ...unstorable], startedAtMs);
    return latest;
  }

  async #apply(id: string, current: Snapshot, changes: FileChange[]): Promise<string[]> {
    using scratch = this.#store.scratch();
    await scratch.git(['read-tree', id]);
    const write = (files: string[]): Promise<string[]> =>
      writeFiles(this.#root, scratch.git, files, (file) => current.files.has(file), this.#store.modesOf(id));
    const { rules, others, surplus } = Object.groupBy(changes, (change) => {
      if (change.status === 'deleted') return 'surplus';
      return isIgnoreFile(change.path) ? 'rules' : 'others';
    });

    // A file may be missing from the checkpoint only because it was ignored or left out then. So the
    // rules of that time go back first, and a file is removed only if it is still selected under them.
    const blockedRules = await write(pathsOf(rules));
    const selected = rules ? (await this.#select()).files : current.files;
    const leftOut = this.#store.leftOutOf(id);
    removeFiles(
      this.#root,
      pathsOf(surplus).filter((file) => selected.has(file) && !isAmong(file, leftOut)),
    );
    return await write([...blockedRules, ...pathsOf(others)]);
  }

  /** Files that come out from under an ignore rule, because `work` takes the rule away, go on counting as ignored. */
  async #replacing(files: string[], work: () => Promise<string[]>): Promise<string[]> {
    const before = files.some(isIgnoreFile) ? await this.#select() : undefined;
    try {
      const blocked = await work();
      const uncovered = before && (await this.#select()).files.difference(before.files);
      if (uncovered) this.#store.spare([...uncovered.difference(new Set(files))]);
      return blocked;
    } finally {
      this.restored.emit();
    }
  }
}

function pathsOf(changes: FileChange[] = []): string[] {
  return changes.map((change) => change.path);
}

function isIgnoreFile(file: string): boolean {
  return path.posix.basename(file) === '.gitignore';
}

async function pathSet(git: Git, args: string[]): Promise<Set<string>> {
  return new Set(splitNul(await git(args)));
}
