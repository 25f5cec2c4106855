import { z } from 'zod';

export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
export const effortSchema = z.enum(EFFORTS);
export type Effort = z.infer<typeof effortSchema>;

/** Why a request is made; sent as `x-relevo-purpose`. */
export type Purpose = 'agent' | 'summary' | 'subagent' | 'review';

export interface Usage {
  /** Prompt tokens that were neither read from the cache nor written to it. */
  input: number;
  cacheWrite: number;
  cacheRead: number;
  output: number;
}

export interface Spend {
  purpose: Purpose;
  model: string;
  usage: Usage;
  /** Null when the model's price is unknown. */
  costUsd: number | null;
}

export interface ModelInfo {
  id: string;
  name: string;
  contextTokens: number;
  outputTokens: number;
  /** Empty for a model that takes no effort setting. */
  efforts: Effort[];
  thinks: boolean;
}

export function promptTokens(usage: Usage): number {
  return usage.input + usage.cacheWrite + usage.cacheRead;
}
