import { sessionRecordSchema } from '#shared/long-run';
import { isInDependencyFolder } from '../../workspace/files/dependency-folders';
import { checkoutIdOf } from '../in-worktree';
import { sideBranchOf } from '../lane-folder';
import type { RunProject } from '../parts';
import type { Run, RunStore } from '../run-store';

const CAUSE = 'You discarded the branch while it was under way.';

/** A paused session cannot go on without its branch, so it is closed. Its work goes to a side branch or, in place, stays in the files. */
export async function abandonLanes(run: Run, store: RunStore, { checkouts }: RunProject): Promise<void> {
  const { proof } = checkouts.user;
  const secrets = Object.values(proof.secrets.all());
  for (const lane of run.lanes) {
    const { stage, work, inPlace } = lane;
    const worktree = checkouts.worktree(checkoutIdOf(lane));
    const session = stage.state === 'idle' ? undefined : stage.session;
    // An initializer that failed has left its work in an idle lane.
    const owner = session ?? run.sessions.at(-1);
    const leftOut = [];
    if (owner && !inPlace && work?.good && worktree.exists) {
      const base = { commit: work.good, earlier: work.earlier };
      const draft = await worktree.draft(base, {
        message: `Rolled back: ${owner.title}\n\n${CAUSE}`,
        secrets,
      });
      if (draft.commit)
        owner.sideBranch = await worktree.repository.createBranch(sideBranchOf(owner), draft.commit);
      leftOut.push(...draft.leftOut.filter(({ path }) => !isInDependencyFolder(path)));
      const keptIn = store.keptFolder(run, owner.number);
      worktree.keep(
        leftOut.map(({ path }) => path),
        keptIn,
      );
      if (leftOut.length > 0) owner.keptIn = keptIn;
    }
    if (session) {
      run.sessions.push(
        sessionRecordSchema.parse({
          ...session,
          ...proof.features.counts(),
          endedAt: Date.now(),
          activeMs: run.activeMs - (session.openedAtActiveMs ?? run.activeMs),
          result: 'set_aside',
          cause: CAUSE,
          gained: [],
          leftOut: [...session.withdrawn, ...leftOut],
        }),
      );
    }
    run.lanes = run.lanes.filter((other) => other !== lane);
    store.save(run);
    if (!inPlace) await checkouts.remove(checkoutIdOf(lane));
  }
}
