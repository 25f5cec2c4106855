import { z } from 'zod';
import type { LeftOut } from './changes';
import { command, project } from './command';

const session = z.string();

/** A conversation's worktree, and where its work is. */
export interface WorktreeView {
  /** Whether its files are on disk. A message brings them back from the branch. */
  exists: boolean;
  /** Missing until there is work. */
  branch?: string;
  /** The branch of the user's folder, if that lacks some of the work. */
  mergesInto?: string;
  /** Changes that no commit could hold. */
  leftOut: LeftOut[];
  /** Where those are, once the worktree has been removed. */
  keptIn?: string;
  /** Why the last turn's work is not on the branch. */
  problem?: string;
}

export const worktreeCommands = {
  /** Undefined for a session that works in the user's folder. */
  'worktree.view': command({ project, session }).returns<WorktreeView | undefined>(),
  /** Merges the work into the branch of the user's folder. */
  'worktree.merge': command({ project, session }),
  /** Frees the disk space. The work stays on its branch. */
  'worktree.remove': command({ project, session }),
};

export interface WorktreePushes {
  'worktree.changed': { project: string };
}
