import { promptTokens, type Spend } from '../models';
import type { Spending } from './view';

export const NO_SPENDING: Spending = {
  requests: 0,
  unpriced: 0,
  costUsd: 0,
  usage: { input: 0, cacheWrite: 0, cacheRead: 0, output: 0 },
};

export function addSpend(total: Spending, { usage, costUsd }: Spend): Spending {
  return {
    requests: total.requests + 1,
    unpriced: total.unpriced + (costUsd === null ? 1 : 0),
    costUsd: total.costUsd + (costUsd ?? 0),
    usage: {
      input: total.usage.input + usage.input,
      cacheWrite: total.usage.cacheWrite + usage.cacheWrite,
      cacheRead: total.usage.cacheRead + usage.cacheRead,
      output: total.usage.output + usage.output,
    },
  };
}

/** The share of prompt tokens that were read from the cache, from 0 to 1. */
export function cacheHitRate({ usage }: Spending): number {
  return usage.cacheRead / Math.max(1, promptTokens(usage));
}
