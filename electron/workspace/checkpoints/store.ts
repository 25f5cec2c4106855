import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { writeFileSync } from 'atomically';
import { z } from 'zod';
import { readJsonFile, writeJsonFile } from '../../storage/json-file';
import { type Git, privateGit, withIndex } from '../git/safe-git';
import type { Modes } from './modes';

const DAY_MS = 24 * 60 * 60 * 1000;
const MAX_AGE_MS = 30 * DAY_MS;
const MAX_LOOSE_OBJECTS = 5000;
const CHECKPOINT_ID = /^[0-9a-f]{40}$/;
const pathListSchema = z.object({ version: z.literal(1), paths: z.array(z.string()) });
const modesSchema = z.object({ version: z.literal(1), modes: z.array(z.tuple([z.string(), z.int()])) });

/** The files of a new git directory. It is written by hand, so that no template or default of the user's applies. */
const SKELETON = {
  // Bytes go in and come out as they are, whatever the project's .gitattributes say.
  'info/attributes': '* -text -filter -ident -working-tree-encoding !eol !diff\n',
  config: [
    '[core]',
    'repositoryformatversion = 0',
    `filemode = ${process.platform !== 'win32'}`,
    'longpaths = true',
    'looseCompression = 1',
    '[gc]',
    // A loose ref's modification time is its checkpoint's age.
    'packRefs = false',
    'writeCommitGraph = false',
    '',
  ].join('\n'),
  HEAD: 'ref: refs/heads/unused\n',
};

/**
 * A git directory in which each checkpoint is a tree with a ref of its own. It takes no lock, so processes
 * can share it and a killed one blocks nobody: each works on a scratch copy of the index and renames it into place.
 */
export class CheckpointStore {
  readonly git: Git;
  /** The index of the folder's latest checkpoint, which tells git the files that it need not read again. */
  readonly indexFile: string;
  readonly #folder: string;

  constructor(root: string, folder: string, indexFile = path.join(folder, 'index')) {
    this.#folder = folder;
    this.indexFile = indexFile;
    this.git = privateGit(root, folder);
  }

  #at(...names: string[]): string {
    return path.join(this.#folder, ...names);
  }

  /** The same git on an index that starts empty, and is removed afterwards. `root` is another work tree. */
  scratch(root?: string): { git: Git; file: string } & Disposable {
    if (!fs.existsSync(this.#at('HEAD'))) this.#create();
    const file = this.#at('scratch', randomUUID());
    const git = withIndex(root ? privateGit(root, this.#folder) : this.git, file);
    return { git, file, [Symbol.dispose]: () => fs.rmSync(file, { force: true }) };
  }

  scratchFolder(): { path: string } & Disposable {
    const { file } = this.scratch();
    fs.mkdirSync(file);
    return { path: file, [Symbol.dispose]: () => fs.rmSync(file, { recursive: true, force: true }) };
  }

  #create(): void {
    for (const name of ['objects', 'refs/checkpoints', 'info', 'scratch']) {
      fs.mkdirSync(this.#at(name), { recursive: true, mode: 0o700 });
    }
    for (const [name, content] of Object.entries(SKELETON)) writeFileSync(this.#at(name), content);
  }

  /** Keeps a tree from being collected, with the paths that existed then and are not in it, and its files' modes. */
  keep(id: string, leftOut: string[], modes: Modes): void {
    const knownModes = this.modesOf(id);
    if (modes.entries().some(([name, mode]) => knownModes.get(name) !== mode)) {
      const all = [...new Map([...knownModes, ...modes])];
      writeJsonFile(this.#at('modes', `${id}.json`), { version: 1, modes: all });
    }
    const known = this.leftOutOf(id);
    if (leftOut.some((file) => !known.has(file)))
      this.#writePaths(`left-out/${id}`, known.union(new Set(leftOut)));
    const draft = this.#at('scratch', randomUUID());
    fs.writeFileSync(draft, `${id}\n`);
    fs.renameSync(draft, this.#at('refs/checkpoints', id));
  }

  has(id: string): boolean {
    return CHECKPOINT_ID.test(id) && fs.existsSync(this.#at('refs/checkpoints', id));
  }

  leftOutOf(id: string): Set<string> {
    return this.#readPaths(`left-out/${id}`);
  }

  modesOf(id: string): Modes {
    return new Map(readJsonFile(this.#at('modes', `${id}.json`), modesSchema)?.modes);
  }

  /** Files that were ignored until a rewind took their rule away. They go on counting as ignored. */
  spared(): Set<string> {
    return this.#readPaths('spared');
  }

  spare(files: string[]): void {
    if (files.length > 0) this.#writePaths('spared', this.spared().union(new Set(files)));
  }

  #readPaths(name: string): Set<string> {
    return new Set(readJsonFile(this.#at(`${name}.json`), pathListSchema)?.paths);
  }

  #writePaths(name: string, paths: Set<string>): void {
    writeJsonFile(this.#at(`${name}.json`), { version: 1, paths: [...paths] });
  }

  /** Drops checkpoints, oldest first, until the rest are recent and fit. The latest stays, and so do the `pinned`. */
  async prune(maxBytes: number, pinned: Set<string>): Promise<void> {
    if (!fs.existsSync(this.#at('HEAD'))) return;
    for (const { name, ageMs } of this.#oldestFirst('scratch')) {
      if (ageMs > DAY_MS) fs.rmSync(this.#at('scratch', name), { recursive: true, force: true });
    }
    const older = this.#oldestFirst('refs/checkpoints')
      .filter(({ name }) => !pinned.has(name))
      .slice(0, -1);
    const count = older.length;
    this.#drop(older.splice(0, older.filter(({ ageMs }) => ageMs > MAX_AGE_MS).length));

    const { looseObjects, bytes } = await this.#usage();
    if (older.length === count && looseObjects < MAX_LOOSE_OBJECTS && bytes <= maxBytes) return;
    while (older.length > 0 && (await this.#reachableBytes()) > maxBytes) {
      this.#drop(older.splice(0, Math.ceil(older.length / 4)));
    }
    // The delay spares the objects of a checkpoint that another process is taking.
    await this.git(['gc', '--quiet', '--force', '--prune=10.minutes.ago']);
  }

  #oldestFirst(folder: string): { name: string; ageMs: number }[] {
    const entries = fs.readdirSync(this.#at(folder)).flatMap((name) => {
      const stats = fs.statSync(this.#at(folder, name), { throwIfNoEntry: false });
      return stats ? [{ name, modifiedMs: stats.mtimeMs }] : [];
    });
    const now = Date.now();
    return entries
      .map(({ name, modifiedMs }) => ({ name, ageMs: now - modifiedMs }))
      .sort((a, b) => b.ageMs - a.ageMs);
  }

  #drop(checkpoints: { name: string }[]): void {
    for (const { name } of checkpoints) {
      fs.rmSync(this.#at('refs/checkpoints', name), { force: true });
      for (const folder of ['left-out', 'modes'])
        fs.rmSync(this.#at(folder, `${name}.json`), { force: true });
    }
  }

  async #usage(): Promise<{ looseObjects: number; bytes: number }> {
    const report = await this.git(['count-objects', '-v']);
    const field = (name: string): number => Number(report.match(new RegExp(`^${name}: (\\d+)`, 'm'))?.[1]);
    return { looseObjects: field('count'), bytes: (field('size') + field('size-pack')) * 1024 };
  }

  async #reachableBytes(): Promise<number> {
    return Number(await this.git(['rev-list', '--disk-usage', '--objects', '--glob=refs/checkpoints']));
  }
}
