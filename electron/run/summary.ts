// What a session's commit and its entry in the notes say.
import { countFeatures } from '#shared/features';
import { formatCount } from '#shared/format';
import { SESSION_RESULTS } from '#shared/long-run';
import type { FeatureEntry } from '../features/entries';
import { nameOf, shortened } from './assignment';
import { paragraphs } from './opening';
import type { Judgement, OpenSession } from './run-store';
import { isGainOf } from './standing';

const UNPROVEN_CHARACTERS = 300;
const SUBJECT_CHARACTERS = 72;

function subjectOf(open: OpenSession, { result }: Judgement, gained: FeatureEntry[], total: number): string {
  if (result === 'planned') return `Plan ${formatCount(total, 'feature')} and set up the app`;
  if (result === 'set_aside') return `Note the attempt that was rolled back: ${open.title}`;
  if (['mending', 'strengthening', 'journeys'].includes(open.kind)) return open.title;
  if (gained.length === 0) return `Work towards: ${open.title}`;
  return open.kind === 'claims'
    ? `Add checks for ${formatCount(gained.length, 'claimed feature')}`
    : nameOf(gained);
}

function summaryOf(
  open: OpenSession,
  { result, cause }: Judgement,
  entries: FeatureEntry[],
  gained: FeatureEntry[],
): string {
  const { passing, total } = countFeatures(entries);
  const parked = entries.filter(({ key, status }) => status === 'parked' && key in open.tasks);
  return [
    `Result: ${SESSION_RESULTS[result].toLowerCase()}. ${passing} of ${total} features pass.`,
    ...gained.map(({ description, unproven }) =>
      unproven
        ? `Partly proven: ${description} (${shortened(unproven, UNPROVEN_CHARACTERS)})`
        : `Proven: ${description}`,
    ),
    ...parked.map(
      ({ description, record, caveat }) =>
        `${caveat === 'parked_regression' ? 'Still broken, and parked' : 'Parked'}: ${description} (${record.parked})`,
    ),
    cause && `Cause: ${cause}`,
    open.sideBranch && `None of the work below is in the files. It is on the branch ${open.sideBranch}.`,
    open.takenBack && `Taken back: ${open.takenBack.join(', ')}`,
  ]
    .filter(Boolean)
    .join('\n');
}

export function describeWork(
  open: OpenSession,
  judgement: Judgement,
  entries: FeatureEntry[],
): { subject: string; body: string } {
  const gained = judgement.result === 'set_aside' ? [] : entries.filter((entry) => isGainOf(open, entry));
  return {
    subject: shortened(subjectOf(open, judgement, gained, entries.length), SUBJECT_CHARACTERS),
    body: paragraphs(summaryOf(open, judgement, entries, gained), open.reply),
  };
}
