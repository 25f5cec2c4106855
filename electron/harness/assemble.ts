import path from 'node:path';
import type { ProjectBrowser } from '../browser/project-browser';
import type { Permissions } from '../permissions/permissions';
import type { Shell } from '../shell/shell';
import type { PictureStore } from '../storage/picture-store';
import type { Children } from '../subagents/children';
import type { Tool } from '../tools/tool';
import type { Checkpoints } from '../workspace/checkpoints/checkpoints';
import type { Workspace } from '../workspace/workspace';
import { AppHost } from './app/app-host';
import { Commands } from './app/commands';
import { Secrets, type SecretStore } from './app/secrets';
import { Trees } from './app/trees';
import { Baselines } from './baselines/baselines';
import { CheckRunner } from './checks/check-runner';
import { Prover } from './checks/prover';
import { Replayer } from './checks/replayer';
import { Stage } from './checks/stage';
import { FeatureBook } from './features/feature-book';
import { Trials } from './features/trials';
import { DisplacedStore } from './files/displaced-store';
import { ProtectedFiles } from './files/protected-files';
import { Reviewer } from './review/reviewer';
import { EvidenceStore } from './state/evidence-store';
import { Ledger } from './state/ledger';
import { Phase } from './state/phase';
import { Suite } from './suite/suite';
import { SuiteRunner } from './suite/suite-runner';
import { SuiteStore } from './suite/suite-store';
import type { ToolParts } from './tools/parts';

export interface ProofOptions {
  root: string;
  projectId: string;
  projectFolder: string;
  workspace: Workspace;
  checkpoints: Checkpoints;
  shell: Shell;
  browser: ProjectBrowser;
  permissions: Pick<Permissions, 'confinesCommands' | 'authorize'>;
  vault: SecretStore;
  pictures: PictureStore;
  children: Children;
  /** What the reviewer may use besides the browser. */
  readingTools: Tool[];
  reviews(): boolean;
}

export type ProofParts = ToolParts &
  ProofOptions & {
    trees: Trees;
    evidence: EvidenceStore;
    displaced: DisplacedStore;
    suite: Suite;
    trials: Trials;
  };

/** Builds the parts from the bottom up: what is stored, the running app, replays, and judgement. */
export function assemble(options: ProofOptions, reviewerTools: () => Tool[]): ProofParts {
  const { root, shell } = options;
  const folder = path.join(options.projectFolder, 'proof');
  const ledger = new Ledger(folder);
  const evidence = new EvidenceStore(path.join(folder, 'evidence'));
  const displaced = new DisplacedStore(path.join(folder, 'displaced'));
  const agentProcesses = (): ReturnType<Shell['processes']> =>
    shell.processes().filter(({ owner, isAlive }) => owner === 'agent' && isAlive);
  const files = new ProtectedFiles({ root, ledger, displaced, agentProcesses });
  const trees = new Trees(root, options.checkpoints);
  const stored = {
    ...options,
    trees,
    ledger,
    evidence,
    displaced,
    files,
    phase: new Phase(root, files, ledger),
  };

  const secrets = new Secrets(options.vault, options.projectId);
  const app = { ...stored, secrets, commands: new Commands(shell, options.permissions) };
  const host = new AppHost(app);
  const replays = {
    ...app,
    host,
    book: new FeatureBook(stored),
    baselines: new Baselines(stored),
    stage: new Stage({ ...app, host }),
    runner: new CheckRunner(app),
    reviewer: new Reviewer(options.children, reviewerTools),
  };
  const suite = new Suite({ ...replays, runner: new SuiteRunner(replays), store: new SuiteStore(folder) });
  const judges = { ...replays, suite, replayer: new Replayer(replays), prover: new Prover(replays) };
  return { ...judges, trials: new Trials({ ...judges, folder: path.join(folder, 'trials') }) };
}
