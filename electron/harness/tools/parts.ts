import type { AppSettings } from '#shared/features';
import type { Access } from '#shared/permissions';
import type { ProjectBrowser } from '../../browser/project-browser';
import type { AppHost } from '../app/app-host';
import { startCommandOf } from '../app/app-server';
import type { Secrets } from '../app/secrets';
import type { Baselines } from '../baselines/baselines';
import type { CheckRunner } from '../checks/check-runner';
import type { Prover } from '../checks/prover';
import type { Replayer } from '../checks/replayer';
import type { Stage } from '../checks/stage';
import type { FeatureBook } from '../features/feature-book';
import type { ProtectedFiles } from '../files/protected-files';
import type { Reviewer } from '../review/reviewer';
import type { Ledger } from '../state/ledger';
import type { Phase } from '../state/phase';

/** What the feature tools work with. */
export interface ToolParts {
  root: string;
  browser: ProjectBrowser;
  book: FeatureBook;
  baselines: Baselines;
  files: ProtectedFiles;
  ledger: Ledger;
  phase: Phase;
  host: AppHost;
  stage: Stage;
  runner: CheckRunner;
  replayer: Replayer;
  prover: Prover;
  reviewer: Reviewer;
  secrets: Secrets;
  reviews(): boolean;
}

/** The commands that starting the app and replaying would run. `services` is the user's own, and needs no leave. */
export function replayCommands(settings: AppSettings, root: string, check?: string): string[] {
  return [startCommandOf(settings, root), settings.reset, check].flatMap((command) => command || []);
}

export function accessFor(commands: string[], editedPath: string): Access[] {
  return [
    ...commands.map((command) => ({ kind: 'command', command }) as const),
    { kind: 'edit', path: editedPath },
  ];
}
