import type { Locator } from 'playwright-core';
import type { Step, Target } from '#shared/steps';
import { clip } from '../clip';
import { mapRefs } from '../steps/refs';
import type { Tab } from '../tabs/tab';
import { takeSnapshot } from './snapshot';
import { difference } from './snapshot-diff';
import { boundedText, flatten, headOf, type Item } from './snapshot-tree';

const MAX_REMEMBERED_REFS = 20_000;
const EMPTY_PAGE = '(The page is empty.)';

/** The innermost element that has the keyboard, unless that is the page itself. */
function focusIn(items: Item[]): Item | undefined {
  return flatten(items).findLast(({ hasFocus, role }) => hasFocus && role !== 'generic');
}

function withFocus(text: string, focus: Item | undefined): string {
  return focus ? `${text}\nFocus: ${clip(headOf({ ...focus, states: '' }), 200)}` : text;
}

/** Remembers what the model was last shown of the page, so that a result can give the difference. */
export class PageReader {
  readonly #names = new Map<string, Target>();
  /** From a ref that the model has to the ref of the element that has since taken its element's place. */
  readonly #heirs = new Map<string, string>();
  #last?: { tab: Tab; documents: number; items: Item[] };
  #heading?: { url: string; title: string };

  /** The next result shows the whole page. */
  forget(): void {
    this.#last = undefined;
    this.#heading = undefined;
  }

  /** The step as a person can follow it, with names in place of refs. */
  named(step: Step): Step {
    return mapRefs(step, (ref, target) => this.nameOf(ref) ?? target);
  }

  /** What a ref was called when it was last seen. */
  nameOf(ref: string): Target | undefined {
    return this.#names.get(ref);
  }

  /** Many apps draw a whole list anew for each change. A ref then passes to the element's new likeness. */
  heirOf(ref: string): string {
    return this.#heirs.get(ref) ?? ref;
  }

  /** The address and the title, as far as they are news. */
  heading(tab: Tab): string | undefined {
    const { url, title } = tab.info;
    const former = this.#heading;
    this.#heading = { url, title };
    if (url === former?.url && title === former.title) return undefined;
    const isTitleNews = title !== former?.title && !url.includes(title);
    return `Page: ${clip(url, 500)}${isTitleNews ? ` "${clip(title, 200)}"` : ''}`;
  }

  /** For a page that cannot be read now. */
  lastSeen(tab: Tab): string | undefined {
    const items = this.#baseline(tab);
    return items && boundedText(items);
  }

  async whole(tab: Tab): Promise<string> {
    this.#heading = undefined;
    const { items } = await this.#read(tab);
    return withFocus(boundedText(items) || EMPTY_PAGE, focusIn(items));
  }

  async part(tab: Tab, element: Locator): Promise<string> {
    return boundedText(await this.#snapshot(tab, element)) || '(The element shows nothing.)';
  }

  async changes(tab: Tab): Promise<string> {
    const before = this.#baseline(tab);
    const { items, changes } = await this.#read(tab);
    const whole = boundedText(items) || EMPTY_PAGE;
    const focus = focusIn(items);
    if (!before || changes.length > whole.length) return withFocus(whole, focus);
    const hasMoved = focus?.ref !== focusIn(before)?.ref;
    return withFocus(
      changes ? `Changes:\n${changes}` : 'No change in the page.',
      hasMoved ? focus : undefined,
    );
  }

  #baseline(tab: Tab): Item[] | undefined {
    const last = this.#last;
    return last?.tab === tab && last.documents === tab.navigation.documents ? last.items : undefined;
  }

  async #read(tab: Tab): Promise<{ items: Item[]; changes: string }> {
    const { documents } = tab.navigation;
    const before = this.#baseline(tab);
    if (!before) this.#heirs.clear();
    const items = await this.#snapshot(tab);
    const { lines = [], heirs = [] } = before ? difference(before, items) : {};
    for (const [heir, ref] of heirs) {
      this.#heirs.set(ref, this.heirOf(heir));
      this.#heirs.delete(heir);
    }
    this.#last = { tab, documents, items };
    return { items, changes: lines.join('\n') };
  }

  /** With the refs that the model knows the elements by. */
  async #snapshot(tab: Tab, element?: Locator): Promise<Item[]> {
    const items = await takeSnapshot(await tab.page, element);
    const all = flatten(items);
    // An element that was only hidden for a while takes its ref back.
    for (const { ref = '' } of all) this.#heirs.delete(ref);
    const knownAs = new Map([...this.#heirs].map(([ref, heir]) => [heir, ref]));
    if (this.#names.size > MAX_REMEMBERED_REFS) this.#names.clear();
    for (const item of all) {
      const { role, name } = item;
      item.ref &&= knownAs.get(item.ref) ?? item.ref;
      if (item.ref && name && role !== 'generic')
        this.#names.set(item.ref, { role, name: name.slice(1, -1).replaceAll(/\\(["\\])/g, '$1') });
    }
    return items;
  }
}
