import type { FrameLocator, Locator, Page } from 'playwright-core';
import { isHasTextExact, type Target } from '#shared/steps';
import { KEPT_REF_ENGINE } from '../in-page/kept-refs';
import { wholeText } from '../portable/matching';

type Scope = Page | FrameLocator | Locator;

async function findRef(page: Page, ref: string): Promise<Locator> {
  if (!/^(f\d+)?e\d+$/.test(ref))
    throw new Error(`"${ref}" is not a ref. Refs come from a snapshot, and look like e5.`);
  for (const frame of page.frames()) {
    const kept = frame.locator(`${KEPT_REF_ENGINE}=${ref}`);
    if ((await kept.count()) > 0) return kept;
  }
  // It matches nothing, which is what an expectation that the element has gone needs.
  return page.locator(`${KEPT_REF_ENGINE}=${ref}`);
}

function find(scope: Scope, target: Target): Locator {
  const { exact, name } = target;
  if (target.role !== undefined)
    return scope.getByRole(target.role as Parameters<Page['getByRole']>[0], { name, exact });
  if (target.label !== undefined) return scope.getByLabel(target.label, { exact });
  if (target.placeholder !== undefined) return scope.getByPlaceholder(target.placeholder, { exact });
  if (target.text !== undefined) return scope.getByText(target.text, { exact });
  if (target.test_id !== undefined) return scope.getByTestId(target.test_id);
  return scope.locator(target.css ?? '');
}

/** A target's `frame` is entered first, and its `within` is then looked for inside that frame. */
export async function locate(page: Page, target: Target, outer: Scope = page): Promise<Locator> {
  const frame = target.frame === undefined ? outer : outer.frameLocator(target.frame);
  const scope = target.within ? await locate(page, target.within, frame) : frame;
  const found = target.ref === undefined ? find(scope, target) : await findRef(page, target.ref);
  const hasText = isHasTextExact(target) ? wholeText(target.has_text ?? '') : target.has_text;
  const filtered = hasText === undefined ? found : found.filter({ hasText });
  return target.nth === undefined ? filtered : filtered.nth(target.nth);
}
