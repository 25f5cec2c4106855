// What a pull request says: each feature, how it was proven, and what is left.
import { isPassing } from '#shared/features';
import { formatCount } from '#shared/format';
import type { FeatureProof, OpenReview, ReviewedFeature } from '#shared/review';
import { type SuiteResult, summarizeSuite } from '#shared/suite';
import { shortId } from '../../workspace/git/git-facts';
import { nameOf, shortened } from '../assignment';
import { paragraphs } from '../opening';

/** GitHub refuses a body of over 65,536 characters. */
const MAX_EVIDENCE_CHARACTERS = 55_000;
const MAX_LISTED = 20;
const LINE_CHARACTERS = 300;

export interface PullRequestFacts {
  review: OpenReview;
  proofs: ReadonlyMap<string, FeatureProof>;
  /** The features at the tip that do not pass, whether or not the branch has work on them. */
  unproven: ReviewedFeature[];
  tests?: SuiteResult;
  redact: (text: string) => string;
}

/** As code, so that no text makes a link, mentions anyone or closes an issue. */
function literal(text: string): string {
  const fence = '`'.repeat(Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return fence.length > 1 ? `${fence} ${text} ${fence}` : `\`${text}\``;
}

function section(title: string, lines: string[], shown = lines.slice(0, MAX_LISTED)): string | false {
  const more = lines.length > shown.length ? [`- and ${lines.length - shown.length} more`] : [];
  return lines.length > 0 && paragraphs(`## ${title}`, [...shown, ...more].join('\n'));
}

export function pullRequestText({ review, proofs, unproven, tests, redact }: PullRequestFacts): {
  title: string;
  body: string;
} {
  const quote = (text: string): string => literal(shortened(redact(text), LINE_CHARACTERS));
  const items = review.items.filter(({ isDropped, isMerged }) => !isDropped && !isMerged);
  const proven = items.flatMap(({ features, commits }) =>
    features.filter(({ status }) => isPassing(status)).map((feature) => ({ ...feature, commits })),
  );
  const evidence = proven.map(({ key, description, status, commits }) => {
    const { labels = [], check = [] } = proofs.get(key) ?? {};
    const how = [
      status === 'flaky' ? 'Passed only on a retry' : 'Replayed',
      ...labels.map(({ text }) => text),
    ];
    return [
      `- ${quote(description)} (${commits.map(({ id }) => shortId(id)).join(', ')}): ${how.join(' · ')}`,
      ...check.map((step, index) => `  ${index + 1}. ${quote(step)}`),
    ].join('\n');
  });
  let room = MAX_EVIDENCE_CHARACTERS;
  const fitting = evidence.filter(({ length }) => (room -= length + 1) >= 0);
  const { passing, total } = review.features;
  const name = nameOf(proven.map(({ description }) => ({ description: redact(description) })));
  return {
    title: name || `Work from ${review.branch}`,
    body: paragraphs(
      `A Relevo run built this branch. It proves ${formatCount(proven.length, 'feature')}, and ${passing} of the ${total} in the list now pass. ` +
        'A feature passes only when its check has been replayed against the running app, which `relevo verify` does again.',
      tests &&
        (tests.failure ? quote(summarizeSuite(tests)) : `The project's tests pass: ${quote(tests.command)}`),
      section('Proven', evidence, fitting),
      section(
        'Not proven',
        unproven.map(({ description, status }) => `- ${quote(description)}: ${status}`),
      ),
    ),
  };
}
