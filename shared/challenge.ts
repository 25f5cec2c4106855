// Faults that Relevo plants in a copy of the app, and how many of them the checks notice.
import { z } from 'zod';

export const DEFAULT_CHALLENGE_MINUTES = 10;
const MAX_QUOTED_CHARS = 120;

/** Code as a fault quotes it. */
export const quoted = (text: string): string =>
  text.replaceAll(/\s+/g, ' ').trim().slice(0, MAX_QUOTED_CHARS);

const faultSchema = z.object({
  kind: z.enum(['revert', 'drop', 'negate', 'constant', 'swallow']),
  file: z.string(),
  line: z.int(),
  /** The start of the code that was there, and of what took its place. */
  from: z.string(),
  to: z.string(),
  /** The whole line, by which it is found again once it has moved. */
  source: z.string().optional(),
});
export type PlantedFault = z.infer<typeof faultSchema>;

export const scoreSchema = z.object({
  /** The feature's key. Missing for the survivors in code that no single feature brought. */
  key: z.string().optional(),
  caught: z.int(),
  survivors: z.array(faultSchema),
  /** The faults in its lines for which there was no time. */
  untried: z.int().optional(),
  /** Why its check could not be tried. */
  skipped: z.string().optional(),
});
export type Score = z.infer<typeof scoreSchema>;

export interface NamedScore extends Score {
  feature?: { number: number; description: string };
}

export interface Tally {
  caught: number;
  total: number;
}

export function tallyOf(scores: readonly Score[]): Tally {
  const caught = scores.reduce((sum, score) => sum + score.caught, 0);
  return { caught, total: caught + scores.flatMap(({ survivors }) => survivors).length };
}

export const describeTally = ({ caught, total }: Tally): string => `caught ${caught} of ${total}`;

export function describeScore(score: Score): string {
  if (score.skipped) return 'not tried';
  return describeTally(tallyOf([score])) + (score.untried ? `, with ${score.untried} not tried` : '');
}

export function describeFault({ kind, from, to }: PlantedFault): string {
  return {
    revert: `Took back the change \`${from}\``,
    drop: `Dropped \`${from}\``,
    negate: `Negated \`${from}\``,
    constant: `Changed ${from} to ${to}`,
    swallow: `Swallowed the write \`${from}\``,
  }[kind];
}
