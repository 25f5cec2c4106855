// Waiting for what a step set off, and no longer.
import type { Step } from '#shared/steps';
import { unlessAborted } from '../../support/abort';
import { becomeQuiet } from '../portable/quiet';
import type { Tab } from '../tabs/tab';
import type { TabSet } from '../tabs/tab-set';
import { atMost, ignore, until } from '../waiting';
import { NAVIGATION_LIMIT_MS } from './context';

const SUBRESOURCES_LIMIT_MS = 5000;
const REQUESTS_LIMIT_MS = 3000;
const QUIET_LIMIT_MS = 3000;

/** Ends early for a dialog. The time that the user takes to allow an origin does not count. */
export async function finishNavigation(tabs: TabSet, tab: Tab, signal: AbortSignal): Promise<void> {
  const { changed, guard, dialogs } = tabs;
  const { navigation } = tab;
  const isOver = (): boolean => tab.isClosed || dialogs.current !== undefined || navigation.phase === 'idle';
  do {
    await until(changed, () => guard.asking === 0, { signal });
    guard.throwIfRefused();
    const hasDocument = (): boolean => isOver() || guard.asking > 0 || navigation.phase === 'parsed';
    if (!(await until(changed, hasDocument, { limitMs: NAVIGATION_LIMIT_MS, signal }))) {
      throw new Error(`The page did not load within ${NAVIGATION_LIMIT_MS / 1000} s.`);
    }
    const hasMovedOn = (): boolean => isOver() || guard.asking > 0 || navigation.phase !== 'parsed';
    // One image that never arrives must not hold up every later step.
    if (!(await until(changed, hasMovedOn, { limitMs: SUBRESOURCES_LIMIT_MS, signal })))
      navigation.phase = 'idle';
  } while (guard.asking > 0 || !isOver());
  guard.throwIfRefused();
}

/**
 * An expectation or a dialog step does its own waiting, and may be about a passing state such as "Saving…",
 * so only a navigation is waited for before one. `next` is missing when the result comes next.
 */
export async function settle(tabs: TabSet, next: Step | undefined, signal: AbortSignal): Promise<void> {
  const { journal } = tabs;
  const isBrief = next?.action === 'expect' || next?.action === 'dialog';
  const isLookedAt = next === undefined || /^(snapshot|screenshot|match_screenshot|audit)$/.test(next.action);
  const quiet = { timers: isLookedAt, animations: next?.action === 'screenshot' };
  let requestsEndMs: number | undefined;

  for (let tab = tabs.active; tab && !tabs.dialogs.current; tab = tabs.active) {
    await finishNavigation(tabs, tab, signal);
    const { documents } = tab.navigation;
    const probe = isBrief
      ? tab.responds()
      : tab.page.then((page) => page.evaluate(becomeQuiet, quiet)).catch(ignore);
    await unlessAborted(atMost<unknown>(QUIET_LIMIT_MS, probe), signal);
    requestsEndMs ??= Date.now() + REQUESTS_LIMIT_MS;
    const limitMs = requestsEndMs - Date.now();
    const hasNavigated =
      tab.navigation.phase !== 'idle' || tab.navigation.documents !== documents || tabs.guard.asking > 0;
    if (limitMs <= 0 || (!hasNavigated && (isBrief || journal.inFlight.size === 0))) break;
    if (!hasNavigated) await until(journal.changed, () => journal.inFlight.size === 0, { limitMs, signal });
  }
  tabs.guard.throwIfRefused();
  if (isBrief || tabs.dialogs.current || journal.inFlight.size === 0) return;
  // A long poll is waited for once.
  journal.note('Some requests have had no answer yet; a network step lists them.');
  journal.inFlight.clear();
}
