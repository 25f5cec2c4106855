// How the shared rules of waiting apply to a set of tabs, with its navigations, dialogs and questions about origins.
import type { Wait } from '#shared/step-table';
import { unlessAborted } from '../../support/abort';
import { becomeQuiet } from '../portable/quiet';
import { type LoadedPage, settle } from '../portable/settle';
import { NAVIGATION_LIMIT_MS, SUBRESOURCES_LIMIT_MS } from '../portable/time';
import type { Tab } from '../tabs/tab';
import type { TabSet } from '../tabs/tab-set';
import { until } from '../waiting';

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
    if (!(await until(changed, hasMovedOn, { limitMs: SUBRESOURCES_LIMIT_MS, signal })))
      navigation.phase = 'idle';
  } while (guard.asking > 0 || !isOver());
  guard.throwIfRefused();
}

export async function settleTabs(tabs: TabSet, wait: Wait, signal: AbortSignal): Promise<void> {
  const { journal, guard, dialogs } = tabs;
  async function load(): Promise<LoadedPage | undefined> {
    const tab = tabs.active;
    if (!tab || dialogs.current) return undefined;
    await finishNavigation(tabs, tab, signal);
    const { navigation } = tab;
    const { documents } = navigation;
    return {
      becomeQuiet: async (options) =>
        options ? (await tab.page).evaluate(becomeQuiet, options) : tab.responds(),
      hasNavigated: () =>
        navigation.phase !== 'idle' || navigation.documents !== documents || guard.asking > 0,
    };
  }
  const isAtRest = await unlessAborted(settle(wait, { load, pending: journal.pending, signal }), signal);
  guard.throwIfRefused();
  if (!isAtRest) journal.note('Some requests have had no answer yet; a network step lists them.');
}
