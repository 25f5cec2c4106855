import type { Locator, Page } from 'playwright-core';
import { KEPT_REF_ENGINE } from '../in-page/kept-refs';
import { outlineIfHuge, type Piece } from '../in-page/outline';
import { atMost, ignore } from '../portable/time';
import { type Item, parse } from './snapshot-tree';

const SNAPSHOT_LIMIT_MS = 15_000;
const KEEP_LIMIT_MS = 1000;
const OPTIONS = { mode: 'ai', timeout: SNAPSHOT_LIMIT_MS } as const;
/** Playwright would wait for a body that a document may never have. A drawing has none, and is read from its root. */
const OUTLINE_PAGE = `{
  const root = document.contentType === 'text/html' ? document.body : document.documentElement;
  root ? (${outlineIfHuge.toString()})(root) : [];
}`;

async function keepRefs(page: Page): Promise<void> {
  const kept = page.frames().map((frame) => frame.locator(`${KEPT_REF_ENGINE}=keep`).count().catch(ignore));
  await atMost(KEEP_LIMIT_MS, Promise.all(kept));
}

async function read(page: Page, element: Locator | undefined): Promise<string> {
  const pieces = await (element?.evaluate(outlineIfHuge, undefined, OPTIONS) ??
    page.evaluate<Piece[] | undefined>(OUTLINE_PAGE));
  if (!pieces) return (element ?? page).ariaSnapshot(OPTIONS);
  if (pieces.length === 0) return '';
  const root = element ?? page.locator('xpath=/html/body | /*[not(self::html)]');
  const lines = [];
  for (const piece of pieces) {
    if ('omitted' in piece) lines.push(`- … ${piece.omitted}`);
    else
      lines.push(
        await root
          .locator(piece.selector)
          .ariaSnapshot(OPTIONS)
          .catch(() => ''),
      );
  }
  return lines.join('\n');
}

/** The accessibility tree of the page, or of one element, with refs that stay valid while their elements exist. */
export async function takeSnapshot(page: Page, element?: Locator): Promise<Item[]> {
  const snapshot = await read(page, element);
  await keepRefs(page);
  return parse(snapshot);
}
