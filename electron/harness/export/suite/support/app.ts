import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, type Locator, type Page, type Request } from '@playwright/test';
import { scrollAround } from '../../../../browser/portable/element-state';
import { becomeQuiet } from '../../../../browser/portable/quiet';
import { Dialogs } from './dialogs';
import { root, settings } from './project.mjs';

const SETTLE_LIMIT_MS = 3000;

/** The app under test: its tabs, dialogs, requests and exceptions. */
export class App {
  readonly frontPage = process.env.RELEVO_APP_URL ?? '';
  /** A token that is new in each test. */
  readonly unique: string;
  readonly dialogs: Dialogs;
  readonly #exceptions: string[] = [];
  readonly #requests = new Set<Request>();
  /** The current tab, after those that it falls back to when it closes. */
  #tabs: [...Page[], Page];

  constructor(page: Page, unique: string) {
    const context = page.context();
    this.unique = unique;
    this.dialogs = new Dialogs(context);
    this.#tabs = [page];
    context.on('weberror', (thrown) => this.#exceptions.push(thrown.error().stack || String(thrown.error())));
    context.on(
      'request',
      (request) => request.resourceType() !== 'eventsource' && this.#requests.add(request),
    );
    context.on('requestfinished', (request) => this.#requests.delete(request));
    context.on('requestfailed', (request) => this.#requests.delete(request));
  }

  /** The current tab. */
  get page(): Page {
    return this.#tabs.findLast((tab) => !tab.isClosed()) ?? this.#tabs[0];
  }

  /** What fails a test though all its steps succeed. */
  get faults(): string[] {
    const isKnown = (text: string): boolean =>
      settings.ignore_errors?.some((known) => known && text.includes(known)) ?? false;
    const exceptions = this.#exceptions.filter((text) => !isKnown(text));
    return [...this.dialogs.faults, ...exceptions.map((text) => `Uncaught exception: ${text}`)];
  }

  /** Opens the front page, and waits until it can be used. */
  async open(): Promise<void> {
    await this.page.goto(this.frontPage);
    await this.settled();
  }

  /** Waits for the requests and redraws that the last action set off and, if asked, for its short timers. */
  async settled({ timers = false } = {}): Promise<void> {
    const endMs = Date.now() + SETTLE_LIMIT_MS;
    while (Date.now() < endMs) {
      const quiet = this.page.evaluate(becomeQuiet, { timers, animations: false }).then(
        () => true,
        () => false,
      );
      if ((await Promise.race([quiet, sleep(SETTLE_LIMIT_MS, true)])) && this.#requests.size === 0) return;
      await sleep(10);
    }
    // A long poll is waited for once.
    this.#requests.clear();
  }

  /** Tabs count from 0, in order of opening. */
  async switchToTab(index: number): Promise<void> {
    const context = this.page.context();
    const size = this.page.viewportSize();
    await expect.poll(() => context.pages().length, 'Open tabs').toBeGreaterThan(index);
    this.#tabs = context.pages().slice(0, index + 1) as [...Page[], Page];
    if (size) await this.page.setViewportSize(size);
    await this.page.waitForLoadState();
  }

  /** For an action in a popup: one that closes the popup has done its job. */
  async inPopup(action: Promise<unknown>): Promise<void> {
    const popup = this.page;
    await action.catch((error: unknown) => {
      if (!popup.isClosed()) throw error;
    });
    await this.settled({ timers: true });
  }

  /** The target is a file input, or whatever opens a file chooser. The paths are in the project. */
  async upload(target: Locator, files: string[]): Promise<void> {
    const paths = files.map((file) => path.resolve(root, file));
    const isInput = await target.evaluate((it) =>
      (it.closest('label')?.control ?? it).matches('input[type=file]'),
    );
    if (isInput) return target.setInputFiles(paths);
    const [chooser] = await Promise.all([this.page.waitForEvent('filechooser'), target.click()]);
    await chooser.setFiles(paths);
  }

  /** Scrolls the box around the target or, with none, the page, by default by most of the viewport. */
  async scroll({ target, by }: { target?: Locator; by?: number } = {}): Promise<void> {
    const byPx = by ?? 0.8 * (this.page.viewportSize()?.height ?? 0);
    if (target) return target.evaluate(scrollAround, byPx);
    const scroller = await this.page.evaluateHandle(() => {
      const { documentElement: html } = document;
      return (
        (html.scrollHeight <= innerHeight && document.elementFromPoint(innerWidth / 2, innerHeight / 2)) ||
        html
      );
    });
    await scroller.evaluate(scrollAround, byPx);
  }

  /** The name of a baseline for the present size of the page. */
  baseline(name: string): string[] {
    const size = this.page.viewportSize();
    return [`${name}-${size?.width}x${size?.height}.png`];
  }
}
