import type { Locator, Page } from 'playwright-core';
import { KEPT_REF_ENGINE } from '../in-page/kept-refs';
import { outlineIfHuge } from '../in-page/outline';
import { atMost, ignore } from '../waiting';
import { HOW_TO_NARROW, tidy } from './snapshot-text';

const SNAPSHOT_LIMIT_MS = 15_000;
const KEEP_LIMIT_MS = 1000;
const OPTIONS = { mode: 'ai', timeout: SNAPSHOT_LIMIT_MS } as const;

async function keepRefs(page: Page): Promise<void> {
  const kept = page.frames().map((frame) => frame.locator(`${KEPT_REF_ENGINE}=keep`).count().catch(ignore));
  await atMost(KEEP_LIMIT_MS, Promise.all(kept));
}

async function read(page: Page, element: Locator | undefined): Promise<string> {
  const root = element ?? page.locator('xpath=/html/body | /*[not(body)]').first();
  const pieces = await root.evaluate(outlineIfHuge, undefined, OPTIONS);
  if (!pieces) return (element ?? page).ariaSnapshot(OPTIONS);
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
  return [...lines.filter(Boolean), HOW_TO_NARROW].join('\n');
}

/** The accessibility tree of the page, or of one element, with refs that stay valid while their elements exist. */
export async function takeSnapshot(page: Page, element?: Locator): Promise<string> {
  const snapshot = await read(page, element);
  await keepRefs(page);
  return tidy(snapshot);
}
