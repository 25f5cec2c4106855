import fs from 'node:fs';
import path from 'node:path';
import type { Mode } from '#shared/permissions';
import { modelsInUse, type Settings } from '#shared/settings';
import { ProjectBrowser } from '../browser/project-browser';
import { SavedOutputs } from '../context/saved-outputs';
import { Extensions } from '../extensions/extensions';
import { Proof } from '../harness/proof';
import { LongRun } from '../harness/run/long-run';
import { SessionStore } from '../memory/session-store';
import type { ModelService } from '../model/model';
import { Permissions } from '../permissions/permissions';
import type { SessionServices } from '../sessions/services';
import { Sessions } from '../sessions/sessions';
import { userEnvironment } from '../shell/environment';
import { Shell } from '../shell/shell';
import { redactValues } from '../support/redact';
import { SetupError } from '../support/setup-error';
import type { Tool } from '../tools/tool';
import { Checkpoints } from '../workspace/checkpoints/checkpoints';
import { Workspace } from '../workspace/workspace';
import type { Host } from './host';
import type { Location } from './locate';
import { agentTools, readingTools } from './toolbox';

const PRUNE_EVERY_MS = 3600_000;

export interface ProjectOptions {
  /** With no window nobody can be asked, and naming the folder in a command is trusting it. */
  headless: boolean;
  mode?: Mode;
  rules?: { allow: string[]; ask: string[]; deny: string[] };
  unconfined?: boolean;
  /** For this process only. */
  overrides?: Partial<Settings>;
  /** The sample's recording, in place of the user's providers. */
  service?: ModelService;
}

/** One open folder, with everything that works on it. Projects share nothing but the host. */
export class Project implements AsyncDisposable {
  readonly id: string;
  readonly root: string;
  readonly name: string;
  /** This project's part of the data folder. */
  readonly projectFolder: string;
  readonly host: Host;
  readonly store: SessionStore;
  readonly workspace: Workspace;
  readonly checkpoints: Checkpoints;
  readonly shell: Shell;
  readonly browser: ProjectBrowser;
  readonly permissions: Permissions;
  readonly sessions: Sessions;
  readonly proof: Proof;
  readonly extensions: Extensions;
  readonly outputs: SavedOutputs;
  readonly run: LongRun;
  readonly #options: ProjectOptions;
  readonly #owned = new AsyncDisposableStack();
  #tools?: Tool[];

  constructor(host: Host, { id, root, name }: Location, options: ProjectOptions) {
    const { dataFolder } = host;
    const projectFolder = path.join(dataFolder, 'projects', id);
    fs.mkdirSync(projectFolder, { recursive: true });
    [this.host, this.id, this.root, this.name, this.projectFolder] = [host, id, root, name, projectFolder];
    this.#options = options;
    this.outputs = new SavedOutputs(projectFolder);
    this.store = new SessionStore(host.database, id);
    this.workspace = new Workspace({ root, projectFolder, dataFolder });
    this.checkpoints = new Checkpoints({ root, projectFolder, dataFolder });
    this.permissions = new Permissions({
      ...options,
      projectFolder,
      attended: !options.headless,
      isTrusted: () => this.isTrusted,
    });
    this.shell = this.#owned.use(new Shell({ root, dataFolder }));
    this.browser = this.#owned.use(
      new ProjectBrowser({
        projectFolder,
        headless: options.headless,
        pictures: host.pictures,
        baselineAt: (file) => this.proof.baselines.at(file),
        paceMs: () => this.settings.browserPaceMs,
      }),
    );
    const closing = this.#owned.adopt(new AbortController(), (controller) => controller.abort());
    this.extensions = this.#owned.use(
      new Extensions({
        root,
        projectFolder,
        dataFolder,
        isTrusted: () => this.isTrusted,
        environment: () => userEnvironment(closing.signal),
      }),
    );
    this.sessions = new Sessions(this.#sessionServices());
    const { workspace, checkpoints, shell, browser, permissions } = this;
    this.proof = this.#owned.use(
      new Proof({
        root,
        projectId: id,
        projectFolder,
        workspace,
        checkpoints,
        shell,
        browser,
        permissions,
        vault: host.vault,
        pictures: host.pictures,
        children: this.sessions,
        readingTools: readingTools(this),
        reviews: () => this.settings.review,
      }),
    );
    // Last in, so that the sessions stop before anything that they use goes.
    this.#owned.use(this.sessions);
    this.run = this.#owned.use(new LongRun(this));
    const pruning = setInterval(() => void this.pruneIfDue(), PRUNE_EVERY_MS).unref();
    this.#owned.defer(() => clearInterval(pruning));
  }

  get settings(): Settings {
    return { ...this.host.settings.current, ...this.#options.overrides };
  }

  get service(): ModelService {
    return this.#options.service ?? this.host.models;
  }

  get isSample(): boolean {
    return this.#options.service !== undefined;
  }

  get isTrusted(): boolean {
    return this.#options.headless || this.isSample || this.host.projects.isTrusted(this.id);
  }

  get isBusy(): boolean {
    return this.sessions.isBusy || this.run.isRunning;
  }

  /** Takes out the API key, and the secrets of the project and of its MCP servers. */
  redact(text: string): string {
    const withoutSecrets = this.proof.secrets.redactor()(text);
    return this.host.withoutApiKey(redactValues(withoutSecrets, this.extensions.servers.secrets));
  }

  /** Throws unless every chosen model has the key that it needs. */
  requireModel(): void {
    if (!this.isSample) for (const model of modelsInUse(this.settings)) this.host.models.require(model);
  }

  /** Throws unless a cost limit could be kept. `limit` is what the user calls it. */
  requirePrices(limit = 'the cost limit'): void {
    const unpriced = modelsInUse(this.settings).find((model) => !this.service.info(model).price);
    if (!unpriced) return;
    throw new SetupError(
      `The price of ${unpriced} is not known, so ${limit} could not be kept. Enter it in Settings, under Models.`,
    );
  }

  /** Brings what is stored for this project back within its size limits. */
  async pruneIfDue(): Promise<void> {
    const stamp = path.join(this.projectFolder, 'pruned');
    const prunedAtMs = fs.statSync(stamp, { throwIfNoEntry: false })?.mtimeMs;
    if (prunedAtMs && Date.now() - prunedAtMs < PRUNE_EVERY_MS) return;
    try {
      fs.writeFileSync(stamp, new Date().toISOString());
      if (prunedAtMs)
        await Promise.all([this.outputs.prune(), this.host.pictures.prune(), this.checkpoints.prune()]);
    } catch (error) {
      this.host.log.error('Pruning failed', error);
    }
  }

  /** Stops the sessions, then ends every process that they left. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.#owned.disposeAsync();
  }

  #sessionServices(): SessionServices {
    const { host, store, workspace, checkpoints, permissions } = this;
    return {
      store,
      workspace,
      checkpoints,
      permissions,
      locksFolder: path.join(this.projectFolder, 'locks'),
      service: this.service,
      outputs: this.outputs,
      settings: () => this.settings,
      tools: () => (this.#tools ??= agentTools(this)),
      roleOf: (kind) => (kind === 'qa' ? this.proof.visual.tester : this.proof.coverage).role,
      offers: () => this.extensions.offers(),
      beforeTurn: (sessionId) => this.proof.beginSession(sessionId),
      gateFor: (turn) => this.proof.gateFor(turn),
      redact: (text) => this.redact(text),
      warn: (message) => host.warn(message),
    };
  }
}
