import type { RunActivity } from '#shared/long-run';
import type { Settings } from '#shared/settings';
import type { ProjectBrowser } from '../../browser/project-browser';
import type { Permissions } from '../../permissions/permissions';
import type { Sessions } from '../../sessions/sessions';
import type { Shell } from '../../shell/shell';
import type { PictureStore } from '../../storage/picture-store';
import type { Checkpoints } from '../../workspace/checkpoints/checkpoints';
import type { Repository } from '../../workspace/repository/repository';
import type { Workspace } from '../../workspace/workspace';
import type { Proof } from '../proof';
import type { Halt } from './halt';
import type { Run, RunStore } from './run-store';

/** What a run needs of its project. */
export interface RunOptions {
  readonly root: string;
  readonly projectFolder: string;
  readonly host: { pictures: PictureStore };
  readonly settings: Settings;
  readonly workspace: Workspace;
  readonly checkpoints: Checkpoints;
  readonly shell: Shell;
  readonly browser: ProjectBrowser;
  readonly permissions: Permissions;
  readonly sessions: Sessions;
  readonly proof: Proof;
}

/** One stretch of a run, from a start or a resume to the next ending. */
export interface Stretch {
  project: RunOptions;
  repository: Repository;
  store: RunStore;
  /** Changed in place, and then saved. */
  run: Run;
  save(): void;
  /** Aborts, with a Halt as its reason, when the run is to stop. */
  signal: AbortSignal;
  halt: (halt: Halt) => void;
  show: (activity: RunActivity) => void;
}
