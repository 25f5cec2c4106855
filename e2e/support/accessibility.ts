import { expect, type Page } from '@playwright/test';
import axe from 'axe-core';

/** Runs every rule of axe-core on the window as it stands. */
export async function expectAccessible(page: Page) {
  await page.evaluate(`if (!window.axe) { ${axe.source} }`);
  const { violations }: axe.AxeResults = await page.evaluate('axe.run({ preload: false })');
  const faults = violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
  );
  expect.soft(faults).toEqual([]);
}
