import path from 'node:path';
import { stampOf } from '../files/stamp';
import { gitFoldersOf, type Head, readHead, readSmallFile, repositoryRootOf } from './git-facts';
import { safeGit } from './safe-git';

/** Text that changes whenever the head moves, in a plain clone or a linked worktree, however refs are stored. */
function headStamp(repository: string): string {
  const { own, common } = gitFoldersOf(repository);
  const head = readSmallFile(path.join(own, 'HEAD'));
  const refFiles = [
    path.join(common, head.replace(/^ref: /, '')),
    path.join(common, 'packed-refs'),
    path.join(common, 'reftable/tables.list'),
    path.join(own, 'reftable/tables.list'),
  ];
  return [own, head, ...refFiles.map((file) => stampOf(file)?.text)].join('\n');
}

/** The head is wanted before every request to the model, so git is asked only when its files have changed. */
export class HeadCache {
  readonly #root: string;
  #known?: { stamp: string; head: Promise<Head> };

  constructor(root: string) {
    this.#root = root;
  }

  async current(): Promise<Head> {
    const repository = repositoryRootOf(this.#root);
    if (!repository) return {};
    const stamp = headStamp(repository);
    if (this.#known?.stamp !== stamp) this.#known = { stamp, head: readHead(safeGit(this.#root)) };
    return this.#known.head;
  }
}
