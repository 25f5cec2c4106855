// What the tests import.
import { expect } from '@playwright/test';
import { newToken } from '../../../browser/portable/scenario';
import { App } from './app';
import { test as base } from './server';

export { expect };
export type { App };
export { escapeForPattern, wholeText } from '../../../browser/portable/matching';
export { dayFromToday } from '../../../browser/portable/scenario';
export { expectCleanAudit } from './audit';
export { expectCommandToPass } from './commands';
export { secret } from './project.mjs';

export const test = base.extend<{ unique: string; app: App }>({
  // Pages have the machine's locale, as in a replay. Playwright's own would keep a step from setting another.
  locale: ({ reset: _done }, provide) => provide(undefined),

  unique: ({ reset: _done }, provide) => provide(newToken()),

  async app({ page, browser, server, unique }, provide) {
    const app = new App(page, browser, server, unique);
    await app.begin();
    await provide(app);
    expect(await app.end()).toEqual([]);
  },
});
