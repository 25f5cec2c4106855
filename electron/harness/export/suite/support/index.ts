// What the tests import.
import { randomBytes } from 'node:crypto';
import { expect } from '@playwright/test';
import { trackTimers } from '../../../../browser/portable/quiet';
import { App } from './app';
import { test as base } from './server';

export { expect };
export type { App };
export { expectCleanAudit } from './audit';
export { expectCommandToPass } from './commands';
export { dayFromToday } from './day';
export { secret } from './project.mjs';

export const test = base.extend<{ unique: string; app: App }>({
  unique: ({ reset: _done }, provide) => provide(`u${randomBytes(5).toString('hex')}`),

  async app({ page, unique }, provide) {
    const app = new App(page, unique);
    await page.context().addInitScript(trackTimers);
    await provide(app);
    await app.settled({ timers: true });
    expect(app.faults).toEqual([]);
  },
});
