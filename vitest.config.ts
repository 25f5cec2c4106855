import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{electron,renderer,shared,e2e}/**/*.test.{ts,tsx}'],
    exclude: ['e2e/fixtures/**'],
    testTimeout: 60_000,
  },
});
