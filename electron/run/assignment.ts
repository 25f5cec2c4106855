import { countFeatures, isPassing, keyOf } from '#shared/features';
import { formatCount } from '#shared/format';
import { type SessionKind, type SessionRecord } from '#shared/long-run';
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

interface Choice {
  appRuns: boolean;
  perSession: number;
  /** Keys of the features that other lanes are working on. */
  taken: ReadonlySet<string>;
}

/** The failing features whose `needs` are proven. Where needs go round in a circle, the first of them has to begin. */
function readyAmong(
  failing: FeatureEntry[],
  entries: FeatureEntry[],
  taken: Choice['taken'],
): FeatureEntry[] {
  const byName = new Map(entries.map((entry) => [keyOf(entry.feature), entry]));
  const unmetOf = ({ feature, key }: FeatureEntry): FeatureEntry[] =>
    (feature.needs ?? [])
      .flatMap((id) => byName.get(keyOf({ id, description: '' })) ?? [])
      .filter((need) => need.key !== key && !isPassing(need.status));
  const ready = failing.filter((entry) => unmetOf(entry).length === 0);
  if (ready.length > 0 || taken.size > 0) return ready;
  const waitsForUser = (entry: FeatureEntry, seen: Set<FeatureEntry>): boolean =>
    entry.status === 'parked' ||
    (!seen.has(entry) && unmetOf(entry).some((need) => waitsForUser(need, seen.add(entry))));
  return failing.filter((entry) => !waitsForUser(entry, new Set())).slice(0, 1);
}

/**
 * What is broken comes first. Claims come next, since until they have checks nothing guards them against new work.
 * Undefined when nothing is left that can be begun.
 */
export function assign(
  entries: FeatureEntry[],
  { appRuns, perSession, taken }: Choice,
): Assignment | undefined {
  const free = entries.filter(({ key }) => !taken.has(key));
  const { regressed, claimed, failing = [] } = Object.groupBy(free, ({ status }) => status);
  if (!appRuns) return { kind: 'mending', title: 'Fix the app, which does not start', tasks: [] };
  if (regressed) return { kind: 'mending', title: `Fix: ${nameOf(regressed)}`, tasks: regressed };
  if (claimed) {
    const tasks = claimed.slice(0, CLAIMS_PER_SESSION);
    return { kind: 'claims', title: `Check ${formatCount(tasks.length, 'claimed feature')}`, tasks };
  }
  const tasks = readyAmong(failing, entries, taken).slice(0, perSession);
  return tasks.length > 0 ? { kind: 'coding', title: nameOf(tasks), tasks } : undefined;
}

/** What a run does once, when it has built all that it can: it returns to the partly proven, and then tries the whole. */
export function assignLast(
  entries: FeatureEntry[],
  sessions: SessionRecord[],
  { journeys }: { journeys: boolean },
): Assignment | undefined {
  const revisited = new Set(
    sessions.flatMap(({ kind, given = [] }) => (kind === 'strengthening' ? given : [])),
  );
  const tasks = entries
    .filter(
      ({ key, status, saved }) =>
        status === 'partial' && saved?.check.author !== 'user' && !revisited.has(key),
    )
    .slice(0, CLAIMS_PER_SESSION);
  if (tasks.length > 0) return { kind: 'strengthening', title: `Prove the rest of: ${nameOf(tasks)}`, tasks };
  const hasBuilt = sessions.some(({ gained }) => gained.length > 0);
  const isDue =
    journeys &&
    hasBuilt &&
    !sessions.some(({ kind }) => kind === 'journeys') &&
    countFeatures(entries).passing > 1;
  return isDue ? { kind: 'journeys', title: 'Try the features together', tasks: [] } : undefined;
}
