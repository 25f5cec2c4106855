import path from 'node:path';
import { expect, type Page, test } from '@playwright/test';
import axe from 'axe-core';
import { photograph } from './photograph';

let states = 0;

/** Runs every rule of axe-core on the window as it stands. Such a state is also worth a photograph. */
export async function expectAccessible(
  page: Page,
  name = `${path.basename(test.info().file, '.e2e.ts')}-${++states}`,
) {
  await page.evaluate(`if (!window.axe) { ${axe.source} }`);
  const { violations }: axe.AxeResults = await page.evaluate('axe.run({ preload: false })');
  const faults = violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
  );
  expect.soft(faults).toEqual([]);
  await photograph(page, name);
}
