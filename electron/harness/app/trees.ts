import { FEATURE_LIST_FILE, PROGRESS_FILE, RELEVO_FOLDER } from '#shared/features';
import type { Checkpoints } from '../../workspace/checkpoints/checkpoints';

/** Relevo's own bookkeeping, which changes nothing about the app. */
export function isBookkeeping(path: string): boolean {
  return path === FEATURE_LIST_FILE || path === PROGRESS_FILE || path.startsWith(`${RELEVO_FOLDER}/checks/`);
}

/** Whether two checkpoints hold the same app. One that has been pruned counts as different. */
export async function isSameApp(checkpoints: Checkpoints, from: string, to: string): Promise<boolean> {
  if (from === to) return true;
  const changes = await checkpoints.changes(from, to).catch(() => undefined);
  return changes?.every((change) => isBookkeeping(change.path)) ?? false;
}
