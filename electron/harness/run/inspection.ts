import type { SuiteFinding } from '#shared/suite';
import { AppFailure } from '../app/app-failure';
import type { FailureGroup } from '../checks/failure-groups';
import { WORK_OF_RUN } from '../suite/suite';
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

/** A run whose work could not be held to the project's tests does not go on. */
export async function demandSuiteAllowed({ project }: Stretch): Promise<void> {
  const { command } = project.proof.suite;
  if (!command || (await project.permissions.wouldAllow('run_command', [{ kind: 'command', command }])))
    return;
  throw new Halt(
    'blocked',
    `The rules do not let a run use the project's test command, \`${command}\`. Allow it.`,
  );
}

/** What the open session has done to the project's tests. A turn that ended well has left their result behind. */
export async function inspectSuite(stretch: Stretch): Promise<SuiteFinding | undefined> {
  return stretch.project.proof.suite.judge(WORK_OF_RUN, {
    signal: stretch.signal,
    async refusal() {
      await demandSuiteAllowed(stretch);
      stretch.show({ text: "Running the project's tests" });
      return undefined;
    },
  });
}

/** The failures of just those features for which `isWanted` holds. */
export function failuresAmong({ failures }: Inspection, isWanted: (key: string) => boolean): FailureGroup[] {
  return failures
    .map((group) => ({ ...group, features: group.features.filter(({ key }) => isWanted(key)) }))
    .filter(({ features }) => features.length > 0);
}
