import { AppFailure } from '../app/app-failure';
import type { FailureGroup } from '../checks/failure-groups';
import { Halt } from './halt';
import type { Stretch } from './parts';

/** Each failure waits out its time limit twice, and this many say all that the model needs to hear. */
const FAILURES_IN_A_ROW = 10;

/** How the app stands, found out for no tokens. */
export interface Inspection {
  url?: string;
  /** Why the app does not run. */
  fault?: string;
  failures: FailureGroup[];
  /** Keys of the checks that were left out, because so many before them had failed. */
  unreplayed: ReadonlySet<string>;
}

/** Starts the app and replays every proven check, but for those that have passed on this very code. */
export async function inspect({ project, signal, show }: Stretch, sessionId?: string): Promise<Inspection> {
  try {
    show({ text: 'Starting the app' });
    const url = await project.proof.startApp(signal);
    const { failures, unreplayed } = await project.proof.replayAll({
      signal,
      sessionId,
      skipUnchanged: true,
      giveUpAfter: FAILURES_IN_A_ROW,
      onProgress: ({ done, total }) =>
        show({ text: 'Replaying the proven checks', progress: { done, total } }),
    });
    return { url, failures, unreplayed };
  } catch (error) {
    if (!(error instanceof AppFailure)) throw error;
    if (error.kind === 'stranger') throw new Halt('blocked', error.message);
    return { fault: error.message, failures: [], unreplayed: new Set() };
  }
}

/** The failures of just those features for which `isWanted` holds. */
export function failuresAmong({ failures }: Inspection, isWanted: (key: string) => boolean): FailureGroup[] {
  return failures
    .map((group) => ({ ...group, features: group.features.filter(({ key }) => isWanted(key)) }))
    .filter(({ features }) => features.length > 0);
}
