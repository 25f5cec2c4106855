import type { AppSettings } from '#shared/features';
import type { Access } from '#shared/permissions';
import type { AppHost } from '../app/app-host';
import { startCommandOf } from '../app/app-server';
import type { Secrets } from '../app/secrets';
import type { ProjectBrowser } from '../browser/project-browser';
import type { CheckRunner } from '../checks/check-runner';
import type { Probes } from '../checks/probes/probes';
import type { Prover } from '../checks/prover';
import type { Replayer } from '../checks/replayer';
import type { Reviewer } from '../checks/review/reviewer';
import type { Stage } from '../checks/stage';
import type { Baselines } from '../features/baselines/baselines';
import type { FeatureBook } from '../features/feature-book';
import type { ProtectedFiles } from '../features/files/protected-files';
import type { EvidenceStore } from '../features/state/evidence-store';
import type { Ledger } from '../features/state/ledger';
import type { Phase } from '../features/state/phase';
import type { Workspace } from '../workspace/workspace';
import type { Trials } from './trials';

/** The parts of a checkout that tools, the recorder and QA choose from. */
export interface Parts {
  root: string;
  projectFolder: string;
  workspace: Workspace;
  evidence: EvidenceStore;
  trials: Trials;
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
  probes: Probes;
  reviewer: Reviewer;
  secrets: Secrets;
  reviews(): boolean;
}

export type Needs<Name extends keyof Parts> = Pick<Parts, Name>;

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
