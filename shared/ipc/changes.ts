export interface FileChange {
  path: string;
  status: 'added' | 'modified' | 'deleted';
  /** Missing for a binary file. */
  lines?: { added: number; removed: number };
}

export const changesCommands = {};

export interface ChangesPushes {}
