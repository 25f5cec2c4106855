import path from 'node:path';
import {
  app,
  type HandlerDetails,
  type Session,
  type WebContents,
  WebContentsView,
  type WebPreferences,
  type WindowOpenHandlerResponse,
} from 'electron';
import { BLANK_URL, type ColorScheme, type Size } from '#shared/browser';
import { describeTarget } from '#shared/describe-step';
import { Emitter } from '../../support/emitter';
import { originOf } from '../address';
import type { Observation } from '../in-page/observer';
import { ignore } from '../waiting';
import { Dialogs } from './dialogs';
import { Journal } from './journal';
import { OriginGuard } from './origin-guard';
import { applySessionPolicy } from './session-policy';
import { Tab } from './tab';

const MAX_TABS = 20;

interface TabSetOptions {
  session: Session;
  /** Offscreen tabs need no display, and can never be shown. */
  offscreen: boolean;
  downloadFolder?: string;
}

/** The tabs that share one profile: the project's shared browser, or a replay's. */
export class TabSet {
  readonly changed = new Emitter();
  readonly observed = new Emitter<{ tab: Tab; observation: Observation }>();
  readonly journal = new Journal();
  readonly dialogs = new Dialogs(this.journal, this.changed);
  readonly guard = new OriginGuard(this.journal, this.changed);
  readonly session: Session;
  /** In order of opening. */
  all: Tab[] = [];
  active?: Tab;
  /** Who acted last, and so who caused whatever the page does next. */
  driver: 'agent' | 'user' = 'agent';
  viewport?: Size;
  colorScheme?: ColorScheme;
  readonly #offscreen: boolean;
  readonly #policy: Disposable;

  constructor({ session, offscreen, downloadFolder }: TabSetOptions) {
    this.session = session;
    this.#offscreen = offscreen;
    this.#policy = applySessionPolicy(session, this, downloadFolder);
  }

  /** The active tab, which is opened if there is none. */
  current(): Tab {
    return this.active ?? this.open();
  }

  open(): Tab {
    const tab = this.#add(undefined);
    this.activate(tab);
    return tab;
  }

  activate(tab: Tab | undefined): void {
    this.active = tab;
    this.changed.emit();
  }

  close(tab: Tab): void {
    const index = this.all.indexOf(tab);
    if (index === -1) return;
    this.all = this.all.toSpliced(index, 1);
    if (this.active === tab) this.active = this.all[Math.max(0, index - 1)];
    tab[Symbol.dispose]();
    this.changed.emit();
  }

  setDriver(driver: TabSet['driver']): void {
    if (driver === this.driver) return;
    this.driver = driver;
    for (const tab of this.all) tab.catchFileChooser(driver === 'agent');
  }

  resize(viewport: Size | undefined): void {
    this.viewport = viewport;
    for (const tab of this.all) tab.placement.resize(viewport);
    this.changed.emit();
  }

  emulateColorScheme(scheme: ColorScheme | undefined): void {
    this.colorScheme = scheme;
    for (const tab of this.all) tab.emulateColorScheme(scheme);
    this.changed.emit();
  }

  async clearStorage(): Promise<void> {
    await Promise.all([this.session.clearStorageData(), this.session.clearAuthCache()]);
  }

  [Symbol.dispose](): void {
    for (const tab of this.all) this.close(tab);
    this.#policy[Symbol.dispose]();
  }

  get #preferences(): WebPreferences {
    return {
      session: this.session,
      preload: path.join(app.getAppPath(), 'out/preload/page.cjs'),
      sandbox: true,
      contextIsolation: true,
      offscreen: this.#offscreen,
      backgroundThrottling: false,
      // Otherwise each navigation takes the keyboard from whatever the user is typing in.
      focusOnNavigation: false,
      disableHtmlFullscreenWindowResize: true,
    };
  }

  #add(popup: WebContents | undefined): Tab {
    const view = new WebContentsView({
      webPreferences: this.#preferences,
      ...(popup && { webContents: popup }),
    });
    const { dialogs, journal, changed } = this;
    const tab = new Tab({
      view,
      offscreen: this.#offscreen,
      isPopup: popup !== undefined,
      dialogs,
      journal,
      changed,
    });
    this.all = [...this.all, tab];
    tab.placement.resize(this.viewport);
    tab.emulateColorScheme(this.colorScheme);
    tab.catchFileChooser(this.driver === 'agent');
    tab.contents.setWindowOpenHandler((details) => this.#onWindowOpen(details));
    tab.contents.on('destroyed', () => {
      if (this.all.includes(tab)) journal.note(`Tab ${this.all.indexOf(tab)} closed itself.`);
      this.close(tab);
    });
    tab.observed.on((observation) => {
      if (observation.kind !== 'invalid') return this.observed.emit({ tab, observation });
      journal.note(
        `Form validation stopped at ${describeTarget(observation.target)}: "${observation.message}"`,
      );
    });
    return tab;
  }

  #onWindowOpen({ url }: HandlerDetails): WindowOpenHandlerResponse {
    if (this.all.length >= MAX_TABS || !(originOf(url) || url.startsWith(BLANK_URL))) {
      this.journal.note(
        `A popup for ${url} was blocked. At most ${MAX_TABS} tabs open, on http and https only.`,
      );
      return { action: 'deny' };
    }
    return {
      action: 'allow',
      outlivesOpener: true,
      overrideBrowserWindowOptions: { webPreferences: this.#preferences },
      createWindow: (options) => {
        const { webContents } = options as { webContents?: WebContents };
        const tab = this.#add(webContents);
        // A link opened with Ctrl or the middle button comes with no page of its own.
        const ready = webContents ? tab.page : tab.navigate({ url });
        this.journal.track(ready.catch(ignore));
        this.journal.note(`A new tab opened, index ${this.all.length - 1}: ${url}`);
        this.activate(this.driver === 'user' ? tab : this.active);
        return tab.contents;
      },
    };
  }
}
