import type { Locator } from 'playwright-core';
import { type StepOf, type Target, textsOf } from '#shared/steps';
import { Absent, checkExpectation } from '../portable/expectation';
import { retry } from '../portable/time';
import type { StepContext } from './context';
import { NoMatch } from './explain';
import { locate } from './locate';

export async function expect(step: StepOf<'expect'>, context: StepContext): Promise<void> {
  const { tabs, version } = context;
  async function attempt(): Promise<void> {
    // The tab may have closed itself meanwhile, as a sign-in popup does.
    const tab = tabs.current();
    const find = async (target: Target | undefined): Promise<Locator | undefined> =>
      target && locate(await tab.page, target);
    const [target, above, left_of] = await Promise.all([step.target, step.above, step.left_of].map(find));
    const pages = async () =>
      (await Promise.all(tabs.all.map((one) => one.pageIfReady()))).flatMap((page) => page ?? []);
    await checkExpectation(
      { ...step, version, target, above, left_of, foundBy: textsOf(step.target) },
      { url: tab.url, pages, scenario: tabs.scenario },
    );
  }
  try {
    await retry(attempt, context.patience(step.timeout_seconds));
  } catch (error) {
    throw error instanceof Absent && step.target ? new NoMatch(step.target) : error;
  }
}
