// Where a run's branch stands now, which the user may have changed in any way since the run ended.
import type { RunView } from '#shared/long-run';
import type { Checkout } from '../../checkout/checkout';
import type { FeatureEntry } from '../../features/entries';
import { ProjectFiles } from '../../features/files/project-files';
import { takeSnapshot } from '../../features/files/snapshot';
import { HARNESS_PATHS } from '../../workspace/files/confinement';
import { BranchMoves } from '../../workspace/repository/branch-moves';
import { CommitGraph } from '../../workspace/repository/commit-graph';
import type { Repository } from '../../workspace/repository/repository';

export type BranchState =
  | { state: 'none' }
  | { state: 'deleted'; branch: string }
  | { state: 'discarded'; branch: string; ref: string }
  | {
      state: 'present';
      branch: string;
      tip: string;
      /** Whether the user's folder holds all of its commits. */
      isInFolder: boolean;
    };

export async function branchStateOf(
  root: string,
  repository: Repository,
  { branch, sessions }: Pick<RunView, 'branch' | 'sessions'>,
): Promise<BranchState> {
  if (!branch) return { state: 'none' };
  const graph = new CommitGraph(root);
  const [tip, head] = await Promise.all([graph.tipOf(branch), repository.head()]);
  const last = sessions.findLast(({ commit }) => commit)?.commit;
  // A later run may have taken the name of a branch that was discarded.
  const ref = last && (await new BranchMoves(root, repository).discardedRef(branch, last));
  if (ref && !(tip && (await graph.contains(tip, last)))) return { state: 'discarded', branch, ref };
  if (!tip) return { state: 'deleted', branch };
  return {
    state: 'present',
    branch,
    tip,
    isInFolder: head.commit === tip || (await graph.contains('HEAD', tip)),
  };
}

/** The features at a commit. The last one is remembered, since the window asks again and again. */
export class CommittedFeatures {
  readonly #user: Checkout;
  #last?: { commit: string; files: ProjectFiles };

  constructor(user: Checkout) {
    this.#user = user;
  }

  async at(commit: string): Promise<FeatureEntry[]> {
    const { root, proof } = this.#user;
    const files =
      this.#last?.commit === commit
        ? this.#last.files
        : new ProjectFiles(
            await new CommitGraph(root).withJsonFiles(commit, HARNESS_PATHS, takeSnapshot),
            proof.identities.forCopy(),
          );
    this.#last = { commit, files };
    return proof.features.entriesIn(files);
  }
}
