import type { BrowserLogs, BrowserState } from '#shared/browser';
import type { Attachment } from '#shared/events';
import { formatCount } from '#shared/format';
import type { Step, VersionedStep } from '#shared/steps';
import type { NetworkRule } from '../support/connections';
import { Emitter } from '../support/emitter';
import type { CrashLog } from './crash-log';
import { markUntrusted } from './reading/report';
import { type Replay, Replayer, type ReplayOptions } from './replayer';
import { type CallOptions, type CallResult, SharedPage } from './shared-page';
import { showPageMenu } from './sharing/page-menu';
import { Stage } from './sharing/stage';
import { UserControls } from './sharing/user-controls';
import { replaceRefs } from './steps/refs';
import { PageProxy, type PageRoute } from './tabs/page-proxy';
import { Partitions } from './tabs/partitions';
import type { Profile } from './tabs/profile';
import type { VisualResources } from './visual/resources';

export type { CoveredScript, Replay, ReplayOptions } from './replayer';

interface ProjectBrowserOptions extends VisualResources {
  projectFolder: string;
  /** False for a copy of the project, whose cookies and storage go with it. */
  keepsStorage: boolean;
  headless: boolean;
  crashLog: CrashLog;
  paceMs: () => number;
}

/** One project's browser: the page that the agent and the user share, and the replays of its checks. */
export class ProjectBrowser {
  readonly changed: Emitter;
  readonly logsChanged = new Emitter();
  readonly stage: Stage;
  readonly user: UserControls;
  readonly #options: ProjectBrowserOptions;
  readonly #partitions = new Partitions();
  readonly #replayer: Replayer;
  #shared?: SharedPage;
  #lent?: SharedPage;
  #proxy?: PageProxy;
  #isReplayShown = false;

  constructor(options: ProjectBrowserOptions) {
    this.#options = options;
    this.#replayer = new Replayer(options, this.#partitions, options.crashLog);
    this.stage = new Stage(options.paceMs);
    this.changed = this.stage.changed;
    this.user = new UserControls(() => this.#lent ?? this.#page(), options.pictures);
    this.stage.touched.on(() => this.user.takeOver());
  }

  /** The address of the shared page, if one is open. */
  get url(): string | undefined {
    return this.#shared?.tabs.active?.url;
  }

  /** A step is paused until the user hands the page back. */
  get needsUser(): boolean {
    return this.#shared?.handover.agentWaiting ?? false;
  }

  get typedPasswords(): string[] {
    return [this.#shared, this.#lent].flatMap((page) => page?.handover.actions.passwords ?? []);
  }

  get logs(): BrowserLogs {
    return (this.#lent ?? this.#shared)?.tabs.journal.logs ?? { console: [], network: [] };
  }

  get state(): BrowserState {
    const { tabs, caption } = this.stage;
    return {
      tabs: tabs?.all.filter((tab) => !tab.isClosed).map((tab) => tab.info) ?? [],
      activeTab: tabs?.active?.id,
      dialog: tabs?.dialogs.current,
      viewport: tabs?.viewport,
      colorScheme: tabs?.device.color_scheme,
      conditions: tabs?.conditions,
      lastDownload: tabs?.lastDownload?.name,
      caption,
      replaying: this.#isReplayShown,
      userHasPage: this.#shared?.handover.userHasPage ?? false,
      agentWaiting: this.needsUser,
      picking: this.user.isPicking,
    };
  }

  run(steps: VersionedStep[], call: CallOptions): Promise<CallResult> {
    return this.#page().run(steps, call);
  }

  /** Lets the agent's steps go on after the user has touched the page. */
  handBack(): void {
    this.#shared?.handover.handBack();
  }

  /** Closes the shared page's tabs, unless the user has taken them over. Its cookies and storage stay. */
  closeTabs(): void {
    if (!this.#shared || this.#shared.handover.userHasPage) return;
    const { tabs } = this.#shared;
    for (const tab of tabs.ofEveryUser) tabs.close(tab);
  }

  /** For the user's next message: what they did in the page that the agent has not heard of. */
  takeUserActions(): Attachment[] {
    const actions = this.#shared?.handover.actions;
    const lines = actions?.takeUntold().map((line) => `- ${actions.hidePasswords(line)}`) ?? [];
    const text = `The user did this in the browser:\n${markUntrusted(lines.join('\n'))}`;
    return lines.length > 0 ? [{ label: `${formatCount(lines.length, 'step')} in the browser`, text }] : [];
  }

  /** The steps as a person can follow them, with names in place of refs. */
  named(steps: Step[]): Step[] {
    return steps.map((step) => this.#shared?.reader.named(step) ?? step);
  }

  /** Refs of the shared page become targets that hold in a later replay. */
  toLastingSteps(steps: Step[]): Promise<Step[]> {
    return replaceRefs(steps, (ref) => this.#page().lastingTargetOf(ref));
  }

  /** Several may run at once. `use` steps are the caller's to expand. */
  async replay(steps: VersionedStep[], options: ReplayOptions): Promise<Replay> {
    await this.#partitions.routed;
    if (!options.watch || this.#options.headless || this.#isReplayShown)
      return this.#replayer.replay(steps, options);
    const { stage } = this;
    this.#isReplayShown = true;
    try {
      return await this.#replayer.replayWatched(steps, options, (tabs) => {
        stage.present(tabs, { acceptsInput: false });
        return {
          announce: async (caption) => stage.announce(caption),
          isWatching: () => stage.isWatched,
          show: (box, signal) => stage.point(box, signal),
        };
      });
    } finally {
      this.#isReplayShown = false;
      stage.announce(undefined);
      this.#presentPage();
    }
  }

  /** Holds every page to a rule, or with none, lets them connect freely again. */
  routeBy(route: PageRoute | undefined): void {
    if (Boolean(route) === Boolean(this.#proxy)) return;
    this.#proxy?.[Symbol.dispose]();
    this.#proxy = route && new PageProxy(route);
    this.#partitions.routeThrough(this.#proxy);
  }

  /** For the result of the agent's next call. */
  note(text: string): void {
    this.#shared?.tabs.journal.note(text);
  }

  /** For replays whose pages can connect only where `allows` says. */
  confinedTo(allows: NetworkRule): Pick<ProjectBrowser, 'replay'> & AsyncDisposable {
    const owned = new AsyncDisposableStack();
    const partitions = this.#partitions.through(owned.use(new PageProxy({ allows })));
    const replayer = owned.use(new Replayer(this.#options, partitions, this.#options.crashLog));
    return {
      replay: (steps, options) => replayer.replay(steps, options),
      [Symbol.asyncDispose]: () => owned.disposeAsync(),
    };
  }

  /** Puts a page with empty storage in the pane, for the user alone. The agent keeps the shared one, out of sight. */
  lendCleanPage(): {
    shared: SharedPage;
    before?: Pick<Profile, 'viewport' | 'device'>;
    holdInput(): Disposable;
  } & Disposable {
    const lent = (this.#lent = this.#newPage({ isTemporary: true, isRecorded: true }));
    this.#presentPage();
    return {
      shared: lent,
      before: this.#shared?.tabs,
      holdInput: () => {
        this.#presentPage({ acceptsInput: false });
        return { [Symbol.dispose]: () => this.#presentPage() };
      },
      [Symbol.dispose]: () => {
        if (this.#lent === lent) {
          this.user.cancelPick();
          this.#lent = undefined;
          this.#presentPage();
        }
        void lent[Symbol.asyncDispose]();
      },
    };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.user.cancelPick();
    this.stage[Symbol.dispose]();
    await this.#replayer[Symbol.asyncDispose]();
    await this.#shared?.[Symbol.asyncDispose]();
    this.#proxy?.[Symbol.dispose]();
  }

  /** A project that never opens a page pays for no profile. */
  #page(): SharedPage {
    if (this.#shared) return this.#shared;
    this.#shared = this.#newPage({ isTemporary: !this.#options.keepsStorage });
    this.#presentPage();
    return this.#shared;
  }

  #presentPage({ acceptsInput } = { acceptsInput: true }): void {
    if (this.#isReplayShown) return;
    this.stage.present((this.#lent ?? this.#shared)?.tabs, { acceptsInput });
    this.logsChanged.emit();
  }

  #newPage(kind: { isTemporary: boolean; isRecorded?: boolean }): SharedPage {
    const { stage } = this;
    const shared = new SharedPage({ ...this.#options, ...kind, stage, partitions: this.#partitions });
    shared.tabs.menuAsked.on(({ tab, params }) => void showPageMenu(tab, params, shared.handover, this.user));
    shared.tabs.journal.changed.on(() => this.logsChanged.emit());
    shared.tabs.changed.on(() => {
      if (shared.handover.userHasPage && stage.tabs === shared.tabs && stage.caption !== undefined)
        stage.announce(undefined);
    });
    return shared;
  }
}
