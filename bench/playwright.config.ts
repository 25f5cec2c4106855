import { defineConfig } from '@playwright/test';

// Benchmarks use the e2e fixtures, one at a time and with no time limit.
export default defineConfig({ testMatch: '*.bench.ts', workers: 1, timeout: 0, reporter: 'list' });
