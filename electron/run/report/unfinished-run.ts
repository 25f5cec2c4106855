import { RUN_STATUSES } from '#shared/long-run';
import { SetupError } from '../../support/setup-error';
import { RunStore } from '../run-store';

/** Says that a run stands still half done, without opening its project. */
export function describeUnfinishedRun(projectFolder: string): string | undefined {
  const store = new RunStore(projectFolder);
  try {
    const run = store.load();
    const kind = run?.ending?.kind;
    if (!run || kind === 'done' || kind === 'parked') return undefined;
    // A run with no ending is under way for as long as a process holds its lock.
    using free = kind ? undefined : store.tryLock();
    return (kind ?? free) && `Run: ${RUN_STATUSES[kind ?? 'interrupted'].toLowerCase()}`;
  } catch (error) {
    // The run's panel names a record that cannot be read.
    if (error instanceof SetupError) return undefined;
    throw error;
  }
}
