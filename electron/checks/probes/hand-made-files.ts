import path from 'node:path';
import type { Checkpoints } from '../../workspace/checkpoints/checkpoints';
import { entryAt } from '../../workspace/files/confinement';
import { listIgnoredToo } from '../../workspace/files/ripgrep';
import { objectionToName } from '../../workspace/repository/uncommittable';
import type { Stage } from '../stage';

const LEFTOVER = /\.(log|pid|tsbuildinfo)$|(^|\/)(test-results|playwright-report|coverage)\//;

/** Files that no commit would hold, and that have come since `sinceMs` other than from a start or a replay. */
export async function handMadeFiles(
  { root, checkpoints, stage }: { root: string; checkpoints: Checkpoints; stage: Stage },
  sinceMs: number,
): Promise<string[]> {
  return (await listIgnoredToo(root)).filter((file) => {
    if (LEFTOVER.test(file) || !(checkpoints.leavesOut(file) || objectionToName(file, false))) return false;
    const madeAtMs = entryAt(path.join(root, file))?.birthtimeMs ?? 0;
    return madeAtMs >= sinceMs && !stage.wasInUseAt(madeAtMs);
  });
}
