import { test as base, expect } from '@playwright/test';
import { run } from './commands';
import { root, secrets, settings } from './project.mjs';

async function answers(url: string): Promise<boolean> {
  const response = await fetch(url, { redirect: 'manual' }).catch(() => undefined);
  await response?.body?.cancel();
  return response !== undefined;
}

export const test = base.extend<{ reset: void }>({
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
});
