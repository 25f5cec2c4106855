// The project's own tests, which Relevo runs as a gate.
import { z } from 'zod';
import { formatCount } from './format';

const MAX_NAMED_TESTS = 20;

export const suiteResultSchema = z.object({
  command: z.string(),
  /** The checkpoint of the code that was tested. */
  tree: z.string(),
  at: z.number(),
  durationMs: z.number(),
  /** How the command ended, such as "exited with code 1". Missing when the suite passed. */
  failure: z.string().optional(),
  /** What the user must know to trust the result, as a sentence. */
  caveat: z.string().optional(),
  /** Empty when the output names none. */
  failedTests: z.array(z.string()),
  /** The end of what it printed. */
  output: z.string(),
});
export type SuiteResult = z.infer<typeof suiteResultSchema>;

export interface SuiteState {
  command: string;
  latest?: SuiteResult;
  isRunning: boolean;
}

/** What the suite says of one piece of work. `failing` is no fault of the work's, and `broken` is. */
export interface SuiteFinding {
  status: 'passed' | 'failing' | 'broken' | 'not_run';
  text: string;
}

export function listTests(names: string[]): string {
  const lines = names.slice(0, MAX_NAMED_TESTS).map((name) => `- ${name}`);
  const more = names.length - lines.length;
  return [...lines, ...(more > 0 ? [`- and ${more} more`] : [])].join('\n');
}

export function summarizeSuite({ command, failure, failedTests, caveat }: SuiteResult): string {
  if (!failure) return `The project's tests pass (\`${command}\`).`;
  const how = failedTests.length > 0 ? `has ${formatCount(failedTests.length, 'failure')}` : failure;
  return `The project's tests fail: \`${command}\` ${how}.${caveat ? ` ${caveat}` : ''}`;
}

/** The summary, with the failed tests or, where none is named, the output. */
export function describeSuite(result: SuiteResult): string {
  const detail = result.failure && (listTests(result.failedTests) || result.output);
  return [summarizeSuite(result), detail].filter(Boolean).join('\n');
}
