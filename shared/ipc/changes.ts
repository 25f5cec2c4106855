import { z } from 'zod';
import { checkout } from './checkouts';
import { command, project } from './command';

export interface FileChange {
  path: string;
  status: 'added' | 'modified' | 'deleted';
  /** Missing for a binary file. */
  lines?: { added: number; removed: number };
}

/** A file that a commit does not take. */
export interface LeftOut {
  path: string;
  /** Completes a sentence that starts with the path. */
  reason: string;
}

/** Two checkpoints. Without `to`, up to the files on disk; without `from`, since the repository's last commit. */
const range = z.object({ from: z.string().optional(), to: z.string().optional() });
export type Range = z.infer<typeof range>;

export interface ChangeList {
  files: FileChange[];
  /** The range that was asked for, with `to` settled where it is a checkpoint. */
  range: Range;
  hasRepository: boolean;
  uncommittable: LeftOut[];
}

const path = z.string().min(1);

export const changesCommands = {
  'changes.list': command({ project, checkout, range }).returns<ChangeList>(),
  /** `patch` is missing when it is too long to show. */
  'changes.patch': command({ project, checkout, range, path }).returns<{ patch?: string }>(),
  /** Puts a file back as it was at the start of the range. Gives the range whose revert undoes that. */
  'changes.revert': command({ project, checkout, range, path }).returns<Range>(),
  'changes.commit': command({
    project,
    checkout,
    message: z.string().trim().min(1),
    paths: z.array(path).min(1),
  }).returns<{
    commit?: string;
    leftOut: LeftOut[];
  }>(),
  'changes.createRepository': command({ project, checkout }),
};

export interface ChangesPushes {}
