import { once } from 'node:events';
import type { WebContents, WebContentsView } from 'electron';
import type { FileChooser, Page } from 'playwright-core';
import { BLANK_URL, type ColorScheme, type TabInfo } from '#shared/browser';
import { Emitter } from '../../support/emitter';
import type { Observation } from '../in-page/observer';
import { atMost, ignore } from '../waiting';
import { Devtools, type DevtoolsEvent } from './devtools';
import type { Dialogs } from './dialogs';
import type { Journal } from './journal';
import { type Destination, Navigation } from './navigation';
import { PageDialogs } from './page-dialogs';
import { injectPageScripts, onObservation } from './page-scripts';
import { Placement } from './placement';
import { PlaywrightBridge } from './playwright-bridge';

const HUNG_AFTER_MS = 2000;

interface TabOptions {
  view: WebContentsView;
  offscreen: boolean;
  /** A popup is already on its way to a page. */
  isPopup: boolean;
  dialogs: Dialogs;
  journal: Journal;
  changed: Emitter;
}

/** One view, and the Playwright page that drives it. */
export class Tab {
  readonly id: number;
  readonly view: WebContentsView;
  readonly contents: WebContents;
  readonly devtools: Devtools;
  readonly dialogs: PageDialogs;
  readonly navigation: Navigation;
  readonly placement: Placement;
  /** What happened in the page, apart from the agent's own input. */
  readonly observed = new Emitter<Observation>();
  readonly #options: TabOptions;
  #connection: { bridge: PlaywrightBridge; page: Promise<Page> };
  #colorScheme?: ColorScheme;
  #catchesFileChooser = false;

  constructor(options: TabOptions) {
    const { view, changed } = options;
    this.#options = options;
    this.view = view;
    this.contents = view.webContents;
    this.id = this.contents.id;
    this.devtools = new Devtools(this.contents);
    this.dialogs = new PageDialogs(this.contents, this.devtools, options.dialogs);
    this.navigation = new Navigation(this.contents, this.devtools, this.dialogs, changed);
    this.placement = new Placement(view, this.devtools, options.offscreen);
    view.setBackgroundColor('#ffffff');

    this.contents.on('page-title-updated', () => changed.emit());
    this.contents.on('render-process-gone', () => {
      this.dialogs.withdrawAll();
      this.navigation.crashed();
    });
    this.devtools.onFrameSession((session) => injectPageScripts(this.devtools, !options.offscreen, session));
    onObservation(this.devtools, (observation) => {
      const isOwnInput =
        observation.kind !== 'invalid' && this.#connection.bridge.wasSendingInput(observation.atMs);
      if (!isOwnInput) this.observed.emit(observation);
    });
    this.#connection = options.isPopup ? this.#connect() : this.#connectToBlankPage();
  }

  get page(): Promise<Page> {
    return this.#connection.page;
  }

  get isClosed(): boolean {
    return this.contents.isDestroyed();
  }

  get url(): string {
    return (!this.isClosed && this.contents.getURL()) || BLANK_URL;
  }

  get info(): TabInfo {
    const history = this.contents.navigationHistory;
    return {
      id: this.id,
      title: this.contents.getTitle(),
      url: this.url,
      // Its opener may write into a blank popup.
      isBlank: this.url === BLANK_URL && !this.#options.isPopup,
      loading: this.navigation.phase !== 'idle',
      canGoBack: history.canGoBack(),
      canGoForward: history.canGoForward(),
      fault: this.navigation.fault,
    };
  }

  async responds(): Promise<boolean> {
    if (this.isClosed || this.contents.isCrashed()) return false;
    return (await atMost(HUNG_AFTER_MS, this.devtools.echo())) ?? false;
  }

  /** Sets out, whatever state the page is in: blocked by a dialog, spinning or crashed. */
  async navigate(destination: Destination): Promise<void> {
    const { url } = this;
    this.#options.dialogs.abandon();
    if (this.navigation.phase === 'requested' && this.navigation.documents > 0) this.contents.stop();
    const isStuck = !(await this.responds());
    if (isStuck) await this.#restart();
    await atMost(HUNG_AFTER_MS * 5, this.page);
    if (isStuck) this.navigation.startAfterRestart(destination === 'reload' ? { url } : destination);
    else this.navigation.start(destination);
  }

  emulateColorScheme(scheme: ColorScheme | undefined): void {
    this.#colorScheme = scheme;
    const features = [{ name: 'prefers-color-scheme', value: scheme ?? '' }];
    this.devtools.postToEveryFrame('Emulation.setEmulatedMedia', { features });
  }

  /** While the agent drives, a file chooser is reported in place of being shown. */
  catchFileChooser(catches: boolean): void {
    this.#catchesFileChooser = catches;
    this.page.then((page) => this.#listenForFileChooser(page), ignore);
  }

  [Symbol.dispose](): void {
    this.#connection.bridge.close();
    this.dialogs.withdrawAll();
    this.placement[Symbol.dispose]();
    if (!this.isClosed) this.contents.close();
  }

  readonly #onFileChooser = (chooser: FileChooser): void => {
    // An upload step is listening too, and fills it.
    if ((chooser.page() as unknown as NodeJS.EventEmitter).listenerCount('filechooser') > 1) return;
    const files = chooser.isMultiple() ? 'files' : 'a file';
    this.#options.journal.note(
      `A file chooser opened for ${files}. An upload step on the same target fills it.`,
    );
  };

  #listenForFileChooser(page: Page): void {
    const listens = (page as unknown as NodeJS.EventEmitter)
      .listeners('filechooser')
      .includes(this.#onFileChooser);
    if (this.#catchesFileChooser && !listens) page.on('filechooser', this.#onFileChooser);
    if (!this.#catchesFileChooser && listens) page.off('filechooser', this.#onFileChooser);
  }

  /** Only a new process ends an endless loop or a flood of alerts for certain. */
  async #restart(): Promise<void> {
    this.#connection.bridge.close();
    if (!this.contents.isCrashed()) {
      const gone = once(this.contents, 'render-process-gone');
      this.contents.forcefullyCrashRenderer();
      await atMost(HUNG_AFTER_MS * 5, gone);
      this.#options.journal.note('The previous page did not respond, and was ended.');
    }
    this.#connection = this.#connectToBlankPage();
  }

  #connectToBlankPage(): { bridge: PlaywrightBridge; page: Promise<Page> } {
    this.placement.show(undefined);
    return this.#connect(this.contents.loadURL(BLANK_URL).catch(ignore));
  }

  #connect(loaded?: Promise<unknown>): { bridge: PlaywrightBridge; page: Promise<Page> } {
    const bridge = new PlaywrightBridge(this.devtools, {
      scale: () => this.placement.scale,
      passes: (event) => this.#concernsPlaywright(event),
    });
    const page = this.#openPage(bridge, loaded);
    page.catch(ignore);
    return { bridge, page };
  }

  async #openPage(bridge: PlaywrightBridge, loaded: Promise<unknown> | undefined): Promise<Page> {
    // A popup is attached to in the same task, so that a dialog in its first script is seen.
    if (loaded) await loaded;
    this.devtools.attach();
    injectPageScripts(this.devtools, !this.#options.offscreen);
    const page = await bridge.connect();
    // The code under test changes between one load and the next.
    this.devtools.post('Network.setCacheDisabled', { cacheDisabled: true });
    this.placement.restore();
    this.emulateColorScheme(this.#colorScheme);
    this.#listenForFileChooser(page);
    this.#options.journal.follow(page);
    page.on('dialog', (dialog) => void dialog.dismiss().catch(ignore));
    return page;
  }

  /** Of dialogs, Playwright hears only of a refused `beforeunload`, or it would go on waiting for that navigation. */
  #concernsPlaywright({ method, params }: DevtoolsEvent): boolean {
    if (method === 'Page.javascriptDialogOpening') {
      return (params as { type: string }).type === 'beforeunload' && !this.navigation.isLeaving;
    }
    return !/^(Page\.(javascriptDialogClosed|screencastFrame)|Runtime\.bindingCalled)$/.test(method);
  }
}
