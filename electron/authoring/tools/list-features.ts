import { z } from 'zod';
import { countFeatures, FEATURE_LIST_FILE, FEATURE_STATUSES, type FeatureCounts } from '#shared/features';
import type { FeatureEntry } from '../../features/entries';
import { describeRewrite } from '../../features/wording';
import { defineTool, type Tool } from '../../tools/tool';
import type { Needs } from '../parts';
import { describeReport } from '../recording/fault-report';

type Parts = Needs<'book'>;

const PAGE_CHARACTERS = 12_000;
/** Steps are shown for the first few of a page, which are the next to be worked on. */
const FEATURES_WITH_STEPS = 5;

export function describeCounts(counts: FeatureCounts): string {
  const others = FEATURE_STATUSES.filter((status) => status !== 'proven' && counts[status] > 0);
  const parts = others.map((status) => `${counts[status]} ${status}`);
  return [`${counts.passing} of ${counts.total} features proven`, ...parts].join(', ');
}

function describeEntry(entry: FeatureEntry, withSteps: boolean): string {
  const { number, status, caveat, rewording, feature, saved, record } = entry;
  const notes = [
    feature.category,
    !feature.browser && 'no browser',
    status === 'parked' && record.parked,
    entry.unproven && `unproven: ${entry.unproven}`,
    caveat === 'unreplayed' && 'not replayed on this machine',
    rewording?.isRewrite && describeRewrite(rewording, feature),
  ];
  const aside = notes.filter(Boolean).join('; ');
  const details = [...feature.steps, ...(saved ? [`Check: ${saved.path}`] : [])];
  const head = `${number}. [${status}] ${feature.description}${aside && ` (${aside})`}`;
  return [head, ...(withSteps ? details : [])].join('\n   - ');
}

export function listFeaturesTool({ book }: Parts): Tool {
  return defineTool({
    name: 'list_features',
    description:
      'Lists the features in priority order, by number, with steps for the first few. `claimed`: marked as passing, with no check. `offset`: how many to skip.',
    input: z.object({ status: z.enum(FEATURE_STATUSES).optional(), offset: z.int().min(0).optional() }),
    parallel: true,
    prepare: ({ status, offset = 0 }, call) => ({
      access: [{ kind: 'read', path: FEATURE_LIST_FILE }],
      run() {
        const entries = book.entries(call.sessionId);
        if (entries.length === 0)
          return Promise.resolve({ text: 'There are no features yet. Add some with add_features.' });
        const wanted = entries.filter((entry) => !status || entry.status === status).slice(offset);
        const lines: string[] = [];
        let size = 0;
        for (const entry of wanted) {
          const report = entry.status === 'failing' && entry.saved && book.evidenceOf(entry.key).report;
          const described = describeEntry(entry, lines.length < FEATURES_WITH_STEPS);
          const line = report ? `${described}\n${describeReport(report)}` : described;
          lines.push(line);
          if ((size += line.length) > PAGE_CHARACTERS) break;
        }
        const left = wanted.length - lines.length;
        const more = left > 0 ? [`${left} more: go on with offset ${offset + lines.length}.`] : [];
        const body = lines.length > 0 ? lines : ['None match.'];
        return Promise.resolve({
          text: [`${describeCounts(countFeatures(entries))}.`, ...body, ...more].join('\n'),
        });
      },
    }),
  });
}
