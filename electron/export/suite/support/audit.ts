import fs from 'node:fs';
import { createRequire } from 'node:module';
import { expect, type Locator } from '@playwright/test';
import type axeCore from 'axe-core';
import { becomeQuiet } from '../../../browser/portable/quiet';
import type { App } from './app';

interface Fault {
  rule: string;
  element: Element;
  message: string;
}

/** What the two scripts leave in the page. */
declare const axe: typeof axeCore;
declare const auditRules: { axeTags: string[]; layoutFaults(root: Element): Fault[] };

async function faultsIn(root: Element): Promise<{ rule: string; message: string; element: string }[]> {
  if (!document.body?.innerText.trim() && !document.querySelector('img,svg,canvas,input,button,iframe')) {
    throw new Error('The page is empty, so there is nothing to audit.');
  }
  const layout = auditRules
    .layoutFaults(root)
    .map((fault) => ({ ...fault, element: fault.element.outerHTML }));
  const { violations } = await axe.run(root, { runOnly: auditRules.axeTags, iframes: false, preload: false });
  const others = violations.flatMap(({ id, help, nodes }) =>
    nodes.map(({ html }) => ({ rule: id, message: help, element: html })),
  );
  return [...layout, ...others].map((fault) => ({ ...fault, element: fault.element.slice(0, 120) }));
}

/** No accessibility or layout fault, at any of these widths, in the target or else in the whole page. */
export async function expectCleanAudit(
  { page }: App,
  { target, widths, ignore = [] }: { target?: Locator; widths: number[]; ignore?: string[] },
): Promise<void> {
  const scripts = [
    createRequire(import.meta.url).resolve('axe-core/axe.min.js'),
    new URL('in-page/audit-rules.js', import.meta.url),
  ];
  for (const script of scripts) await page.evaluate(`${fs.readFileSync(script, 'utf8')}\n;0`);
  const size = page.viewportSize() ?? { width: 1280, height: 720 };
  const faults: object[] = [];
  for (const width of widths) {
    await page.setViewportSize({ ...size, width });
    await page.evaluate(becomeQuiet, { timers: true, animations: true });
    const found = await (target ?? page.locator(':root')).evaluate(faultsIn);
    faults.push(...found.filter(({ rule }) => !ignore.includes(rule)).map((fault) => ({ width, ...fault })));
  }
  await page.setViewportSize(size);
  expect(faults, 'What the audit found').toEqual([]);
}
