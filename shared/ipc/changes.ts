import { z } from 'zod';
import { answerSchema, type Replacement } from '../history';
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
  /** Text that differs whenever the changes up to the files on disk may. */
  'changes.stamp': command({ project, checkout, range }).returns<string>(),
  /** Takes a file's change in the range out again, and keeps later ones. */
  'changes.revert': command({
    project,
    checkout,
    range,
    path,
    answer: answerSchema.optional(),
  }).returns<Replacement>(),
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
