// What the tests import.
import { randomBytes } from 'node:crypto';
import { test as base, expect } from '@playwright/test';
import { trackTimers } from '../../../../browser/in-page/quiet';
import { App } from './app';
import { run } from './commands';
import { root, secrets, settings } from './project.mjs';

export { expect };
export type { App };
export { expectCleanAudit } from './audit';
export { expectCommandToPass } from './commands';
export { dayFromToday } from './day';
export { secret } from './project.mjs';

async function answers(url: string): Promise<boolean> {
  const response = await fetch(url, { redirect: 'manual' }).catch(() => undefined);
  await response?.body?.cancel();
  return response !== undefined;
}

export const test = base.extend<{ reset: void; unique: string; app: App }>({
  reset: [
    async ({ baseURL }, provide) => {
      // It is started again if an earlier test brought it down.
      if (baseURL)
        await expect.poll(() => answers(baseURL), { message: 'The app is up', timeout: 90_000 }).toBe(true);
      if (settings.reset) {
        const { code, output } = await run(settings.reset, { ...secrets, RELEVO_CHECK: '1' }, root);
        expect(code, `The reset command's exit code. Its output:\n${output}`).toBe(0);
      }
      await provide();
    },
    { auto: true },
  ],

  unique: ({ reset: _done }, provide) => provide(`u${randomBytes(5).toString('hex')}`),

  async app({ page, unique }, provide) {
    const app = new App(page, unique);
    await page.context().addInitScript(trackTimers);
    await provide(app);
    await app.settled({ timers: true });
    expect(app.faults).toEqual([]);
  },
});
