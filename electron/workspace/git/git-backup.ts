// A second copy of a repository's git folder, from which whatever a command deletes there can be put back.
import fs from 'node:fs';
import path from 'node:path';
import { entryAt } from '../files/confinement';

/** These files are never changed once written, so a hard link is as good as a copy and takes no room. */
const IMMUTABLE = /(^|\/)objects\//;
/** A lock that came back would block git, and the state of a merge that has ended would bring it back. */
const TRANSIENT = /\.lock$|(^|\/)(tmp_[^/]*|[A-Z_]+_(HEAD|MSG|MODE)|gc\.pid)$|(^|\/)(rebase-\w+|sequencer)\//;
/** Where links cannot be made, a larger file is left out rather than fill the disk. */
const MAX_COPIED_BYTES = 512 * 1024 ** 2;

function entriesIn(folder: string): fs.Dirent[] {
  return entryAt(folder)?.isDirectory() ? fs.readdirSync(folder, { withFileTypes: true }) : [];
}

function filesUnder(folder: string, prefix = ''): string[] {
  return entriesIn(path.join(folder, prefix)).flatMap((entry) => {
    if (entry.isDirectory()) return filesUnder(folder, `${prefix}${entry.name}/`);
    return entry.isFile() && !TRANSIENT.test(prefix + entry.name) ? prefix + entry.name : [];
  });
}

function foldersUnder(folder: string): string[] {
  const inner = entriesIn(folder).filter((entry) => entry.isDirectory());
  return [folder, ...inner.flatMap(({ name }) => foldersUnder(path.join(folder, name)))];
}

async function duplicate(from: string, to: string, file: string): Promise<void> {
  const [source, target] = [path.join(from, file), path.join(to, file)];
  await fs.promises.mkdir(path.dirname(target), { recursive: true });
  const copy = async (): Promise<void> => {
    const { size = Infinity } = entryAt(source) ?? {};
    if (size <= MAX_COPIED_BYTES) await fs.promises.copyFile(source, target, fs.constants.COPYFILE_FICLONE);
  };
  await (IMMUTABLE.test(file) ? fs.promises.link(source, target).catch(copy) : copy());
}

export class GitBackup {
  readonly #gitFolder: string;
  readonly #folder: string;

  constructor(gitFolder: string, folder: string) {
    this.#gitFolder = gitFolder;
    this.#folder = folder;
  }

  /** Text that differs whenever a ref or an object has come, gone or moved. git writes both by renaming. */
  stamp(): string {
    const at = (name: string): string => path.join(this.#gitFolder, name);
    const watched = [
      ...['HEAD', 'packed-refs', 'logs/refs/stash', 'reftable'].map(at),
      ...foldersUnder(at('refs')),
      ...entriesIn(at('objects')).map(({ name }) => at(`objects/${name}`)),
    ];
    return watched.map((each) => `${each} ${entryAt(each)?.ctimeMs}`).join();
  }

  /** Makes the copy what the git folder is now. */
  async update(): Promise<void> {
    const [present, kept] = [new Set(filesUnder(this.#gitFolder)), new Set(filesUnder(this.#folder))];
    for (const file of kept.difference(present)) fs.rmSync(path.join(this.#folder, file), { force: true });
    for (const file of present) {
      if (kept.has(file) && (IMMUTABLE.test(file) || !this.#isNewer(file))) continue;
      await duplicate(this.#gitFolder, this.#folder, file);
    }
  }

  /** Whether the folder has lost a part that every repository has. */
  get isGutted(): boolean {
    return ['HEAD', 'refs', 'objects'].some((name) => !entryAt(path.join(this.#gitFolder, name)));
  }

  /** The files of the copy that the git folder no longer has. */
  missing(which: 'objects' | 'all'): string[] {
    return filesUnder(this.#folder).filter(
      (file) => (which === 'all' || IMMUTABLE.test(file)) && !entryAt(path.join(this.#gitFolder, file)),
    );
  }

  async putBack(files: string[]): Promise<void> {
    for (const name of ['refs', 'objects'])
      fs.mkdirSync(path.join(this.#gitFolder, name), { recursive: true });
    for (const file of files) await duplicate(this.#folder, this.#gitFolder, file);
  }

  #isNewer(file: string): boolean {
    const [source, copy] = [this.#gitFolder, this.#folder].map((each) => entryAt(path.join(each, file)));
    return (source?.ctimeMs ?? 0) >= (copy?.ctimeMs ?? 0);
  }
}
