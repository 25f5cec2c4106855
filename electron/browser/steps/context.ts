import type { Locator, Page } from 'playwright-core';
import type { Box } from '#shared/browser';
import type { Picture } from '#shared/pictures';
import type { Step, Target } from '#shared/steps';
import type { Mismatch } from '#shared/visual';
import type { PictureStore } from '../../storage/picture-store';
import type { PageReader } from '../reading/page-reader';
import type { Tab } from '../tabs/tab';
import type { TabSet } from '../tabs/tab-set';
import type { VisualResources } from '../visual/resources';
import { ignore } from '../waiting';
import { NoMatch } from './explain';
import { locate } from './locate';

export const ACTION_LIMIT_MS = 5000;
export const NAVIGATION_LIMIT_MS = 60_000;
const LEAST_ACTION_LIMIT_MS = 1000;

/** Somebody who may be following the steps. */
export interface Audience {
  /** Resolves when the step may begin. */
  announce(step: Step, signal: AbortSignal): Promise<void>;
  isWatching(): boolean;
  /** Points at `box` if there is one, and waits long enough to be followed. */
  show(box: Box | undefined, signal: AbortSignal): Promise<void>;
}

export interface RunOptions {
  tabs: TabSet;
  signal: AbortSignal;
  resolveFile: (path: string) => string;
  visual: VisualResources;
  /** Where frames go. Without it none are taken. */
  pictures?: PictureStore;
  /** Missing in a replay, where nobody reads the page. */
  reader?: PageReader;
  audience?: Audience;
  limitMs?: number;
}

export interface StepOutput {
  text?: string;
  pictures?: Picture[];
  mismatch?: Mismatch;
}

/** What one step works with. */
export class StepContext {
  readonly tabs: TabSet;
  readonly tab: Tab;
  readonly reader?: PageReader;
  /** Aborts when the step is given up: on Stop, or when a dialog opens before it has acted. */
  readonly signal: AbortSignal;
  /** How long to wait for an element, unless the step says. */
  readonly limitMs: number;
  readonly resolveFile: RunOptions['resolveFile'];
  readonly visual: VisualResources;
  hasActed = false;
  #audience?: Audience;
  #waitedMs = 0;

  constructor(options: RunOptions, tab: Tab, signal: AbortSignal) {
    this.tabs = options.tabs;
    this.tab = tab;
    this.reader = options.reader;
    this.signal = signal;
    this.limitMs = options.limitMs ?? ACTION_LIMIT_MS;
    this.resolveFile = options.resolveFile;
    this.visual = options.visual;
    this.#audience = options.audience;
  }

  /** Waits for the target's one element, and points it out to whoever is watching. */
  async aim(target: Target): Promise<Locator> {
    const startMs = Date.now();
    const element = await locate(await this.tab.page, target);
    // Counting is quicker than waiting. A ref names one element, which will not come back.
    const isThere =
      (await element.count()) > 0 || (target.ref === undefined && (await this.#appears(element)));
    if (!isThere) throw new NoMatch(target);
    this.#waitedMs += Date.now() - startMs;
    await this.pause(element);
    return element;
  }

  /** Gives whoever is watching the time to follow, once a step. */
  async pause(element?: Locator): Promise<void> {
    const audience = this.#audience;
    this.#audience = undefined;
    if (!audience?.isWatching()) return;
    const options = { timeout: LEAST_ACTION_LIMIT_MS };
    if (await element?.isVisible()) await element?.scrollIntoViewIfNeeded(options).catch(ignore);
    const box = await element?.boundingBox(options).catch(ignore);
    await audience.show(box ?? undefined, this.signal);
  }

  /** From here on the step has had its effect, so a dialog counts as raised by it. */
  async act(): Promise<{ page: Page; timeout: number }> {
    const page = await this.tab.page;
    await this.pause();
    this.signal.throwIfAborted();
    this.hasActed = true;
    this.tabs.dialogs.endStreak();
    return { page, timeout: Math.max(LEAST_ACTION_LIMIT_MS, this.limitMs - this.#waitedMs) };
  }

  async #appears(element: Locator): Promise<boolean> {
    try {
      await element.waitFor({ state: 'attached', timeout: this.limitMs, signal: this.signal });
      return true;
    } catch (error) {
      if (error instanceof Error && error.name === 'TimeoutError') return false;
      throw error;
    }
  }
}
