// The built-in table: the only source of prices, and of limits when the Models API does not answer.
import { EFFORTS, type ModelInfo, promptTokens, type Usage } from '#shared/models';

/** USD per million tokens. A cache write costs a fixed multiple of input. */
interface Price {
  input: number;
  output: number;
  cacheRead: number;
}

interface CatalogEntry extends ModelInfo {
  price: Price;
  /** A dearer price for prompts over a size. */
  longPrompt?: { overTokens: number; price: Price };
}

const CACHE_WRITE_FACTOR = { '5m': 1.25, '1h': 2 };
const CURRENT = { contextTokens: 1_000_000, outputTokens: 128_000, efforts: [...EFFORTS], thinks: true };
const OPUS = { input: 4, output: 20, cacheRead: 0.2 };
const SONNET = { input: 2, output: 10, cacheRead: 0.1 };

export const CATALOG: CatalogEntry[] = [
  { ...CURRENT, id: 'claude-opus-5-6', name: 'Claude Opus 5.6', price: OPUS },
  { ...CURRENT, id: 'claude-sonnet-5-6', name: 'Claude Sonnet 5.6', price: SONNET },
  {
    ...CURRENT,
    id: 'claude-fable-5-2',
    name: 'Claude Fable 5.2',
    price: { input: 8, output: 40, cacheRead: 0.2 },
  },
  {
    ...CURRENT,
    id: 'claude-haiku-5-5',
    name: 'Claude Haiku 5.5',
    price: { input: 0.1, output: 0.5, cacheRead: 0.01 },
    longPrompt: { overTokens: 100_000, price: { input: 0.5, output: 2.5, cacheRead: 0.05 } },
  },
  { ...CURRENT, id: 'claude-opus-5-5', name: 'Claude Opus 5.5', price: OPUS },
  { ...CURRENT, id: 'claude-sonnet-5-5', name: 'Claude Sonnet 5.5', price: SONNET },
  {
    id: 'claude-haiku-4-5',
    name: 'Claude Haiku 4.5',
    contextTokens: 200_000,
    outputTokens: 64_000,
    efforts: [],
    thinks: false,
    price: { input: 1, output: 5, cacheRead: 0.1 },
  },
];

/** Also finds the entry of a dated id such as `claude-haiku-4-5-20251001`. */
export function catalogEntry(model: string): CatalogEntry | undefined {
  return CATALOG.find(({ id }) => id === model.replace(/-\d{8}$/, ''));
}

/** Limits that an unlisted model is very likely to accept. */
export function assumedInfo(id: string): ModelInfo {
  const thinks = id.startsWith('claude-') && !/-4-5/.test(id);
  const efforts = thinks ? EFFORTS.slice(0, 3) : [];
  return { id, name: id, contextTokens: 200_000, outputTokens: 32_000, efforts, thinks };
}

export function costUsd(
  model: string,
  usage: Usage,
  cacheFor: keyof typeof CACHE_WRITE_FACTOR,
): number | null {
  const entry = catalogEntry(model);
  if (!entry) return null;
  const { longPrompt } = entry;
  const price = longPrompt && promptTokens(usage) > longPrompt.overTokens ? longPrompt.price : entry.price;
  const inputUnits = usage.input + usage.cacheWrite * CACHE_WRITE_FACTOR[cacheFor];
  return (inputUnits * price.input + usage.cacheRead * price.cacheRead + usage.output * price.output) / 1e6;
}
