import type { Locator } from 'playwright-core';
import type { Target } from '#shared/steps';
import type { Tab } from '../tabs/tab';
import { takeSnapshot } from './snapshot';
import { bound, difference, focusedIn, namedRefsIn } from './snapshot-text';

const MAX_REMEMBERED_REFS = 20_000;

/** Remembers what the model was last shown of the page, so that a result can give the difference. */
export class PageReader {
  readonly #names = new Map<string, Target>();
  #last?: { tab: Tab; documents: number; snapshot: string };

  /** The next result shows the whole page. */
  forget(): void {
    this.#last = undefined;
  }

  /** What a ref was called when it was last seen, for one whose element has gone. */
  nameOf(ref: string): Target | undefined {
    return this.#names.get(ref);
  }

  /** For a page that cannot be read now. */
  lastSeen(tab: Tab): string | undefined {
    const snapshot = this.#baseline(tab);
    return snapshot && bound(snapshot);
  }

  async whole(tab: Tab): Promise<string> {
    return bound(await this.#read(tab)) || '(The page is empty.)';
  }

  async part(tab: Tab, element: Locator): Promise<string> {
    return (
      bound(this.#noteNames(await takeSnapshot(await tab.page, element))) || '(The element shows nothing.)'
    );
  }

  async changes(tab: Tab): Promise<string> {
    const before = this.#baseline(tab);
    if (before === undefined) return this.whole(tab);
    const after = await this.#read(tab);
    const changes = difference(before, after);
    if (changes === undefined) return bound(after) || '(The page is empty.)';
    const focus = focusedIn(after);
    const moved = focus && focus !== focusedIn(before) ? `\nFocus: ${focus}` : '';
    return (changes ? `Changes (- gone, + new):\n${changes}` : 'No change in the page.') + moved;
  }

  #baseline(tab: Tab): string | undefined {
    const last = this.#last;
    return last?.tab === tab && last.documents === tab.navigation.documents ? last.snapshot : undefined;
  }

  async #read(tab: Tab): Promise<string> {
    const { documents } = tab.navigation;
    const snapshot = this.#noteNames(await takeSnapshot(await tab.page));
    this.#last = { tab, documents, snapshot };
    return snapshot;
  }

  #noteNames(snapshot: string): string {
    if (this.#names.size > MAX_REMEMBERED_REFS) this.#names.clear();
    for (const [ref, target] of namedRefsIn(snapshot)) this.#names.set(ref, target);
    return snapshot;
  }
}
