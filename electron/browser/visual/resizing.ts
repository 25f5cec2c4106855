import type { Size } from '#shared/browser';
import { becomeQuiet } from '../portable/quiet';
import type { Tab } from '../tabs/tab';

const RESIZE_LIMIT_MS = 5000;

/** Resizes one tab, and waits for the page to have laid itself out anew. Its TabSet's size is left as it is. */
export async function layOutAt(tab: Tab, size: Size): Promise<void> {
  const page = await tab.page;
  tab.placement.resize(size);
  const hasSize = ({ width, height }: Size): boolean => innerWidth === width && innerHeight === height;
  await page.waitForFunction(hasSize, size, { timeout: RESIZE_LIMIT_MS });
  await page.evaluate(becomeQuiet, { timers: true, animations: true });
}
