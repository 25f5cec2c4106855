import type * as Playwright from 'playwright-core';
import { KEPT_REF_ENGINE, keptRefEngine } from '../in-page/kept-refs';

/** Playwright takes half a second to load, so it waits for the first tab. */
export async function loadPlaywright(): Promise<Pick<typeof Playwright, 'chromium'>> {
  const { chromium, selectors } = await import('playwright-core');
  await selectors
    .register(KEPT_REF_ENGINE, keptRefEngine, { contentScript: true })
    .catch((error: unknown) => {
      if (!String(error).includes('already registered')) throw error;
    });
  return { chromium };
}
