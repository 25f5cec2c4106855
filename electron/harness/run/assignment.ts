import { formatCount } from '#shared/format';
import type { SessionKind } from '#shared/long-run';
import type { FeatureEntry } from '../features/entries';

const CLAIMS_PER_SESSION = 10;
const TITLE_CHARACTERS = 100;

export interface Assignment {
  kind: SessionKind;
  title: string;
  tasks: FeatureEntry[];
}

export const INITIALIZER: Assignment = {
  kind: 'initializer',
  title: 'Plan the features and set up the app',
  tasks: [],
};

/** On one line, and cut at a word. */
export function shortened(text: string, limit = TITLE_CHARACTERS): string {
  const line = text.replaceAll(/\s+/g, ' ').trim();
  return line.length <= limit
    ? line
    : `${line
        .slice(0, limit - 1)
        .replace(/ \S*$/, '')
        .toWellFormed()}…`;
}

export function nameOf([first, ...others]: { description: string }[]): string {
  const more = others.length > 0 ? ` and ${formatCount(others.length, 'more feature')}` : '';
  return `${shortened(first?.description ?? '')}${more}`;
}

/**
 * What is broken comes first. Claims come next, since until they have checks nothing guards them against new work.
 * Undefined when nothing is left but proven and parked features.
 */
export function assign(
  entries: FeatureEntry[],
  appRuns: boolean,
  perSession: number,
): Assignment | undefined {
  const { regressed, claimed, failing } = Object.groupBy(entries, ({ status }) => status);
  if (!appRuns) return { kind: 'mending', title: 'Mend the app, which does not start', tasks: [] };
  if (regressed) return { kind: 'mending', title: `Mend: ${nameOf(regressed)}`, tasks: regressed };
  if (claimed) {
    const tasks = claimed.slice(0, CLAIMS_PER_SESSION);
    return { kind: 'claims', title: `Check ${formatCount(tasks.length, 'claimed feature')}`, tasks };
  }
  const tasks = failing?.slice(0, perSession);
  return tasks && { kind: 'coding', title: nameOf(tasks), tasks };
}
