import path from 'node:path';
import { countFeatures, isPassing, labelsOfProof } from '#shared/features';
import type { RunView } from '#shared/long-run';
import type { ReportedFeature, RunReport } from '#shared/report/report';
import type { Proof } from '../../checkout/proof';
import { describeFailure } from '../../checks/failure-groups';
import type { FeatureEntry } from '../../features/entries';

/** With more, the report's file would be too large to send. */
const MAX_PICTURES = 300;

function reported({ features }: Proof, entry: FeatureEntry): ReportedFeature {
  const { key, number, description, status, saved, record } = entry;
  const { proof, latest } = features.evidenceOf(key);
  const failure = latest?.failure ?? latest?.flake;
  return {
    number,
    description,
    status,
    cause: status === 'parked' ? record.parked : failure && describeFailure(failure),
    labels: ['Replayed', ...labelsOfProof(proof, saved?.check.author).map(({ text }) => text)],
    picture: proof?.verdict.frames.findLast(({ picture }) => picture)?.picture,
    costUsd: record.costUsd,
  };
}

/** `entries` are those of the run's branch, which the user's folder may not be on. */
export function gatherReport(
  { root, proof }: { root: string; proof: Proof },
  run: RunView,
  entries: FeatureEntry[],
): RunReport {
  const gained = new Set(run.sessions.flatMap((session) => session.gained));
  const { proposed, missingSecrets } = proof.waiting();
  return {
    project: path.basename(root),
    run,
    counts: countFeatures(entries),
    proven: entries
      .filter(({ key, status }) => gained.has(key) && isPassing(status))
      .map((entry, index) => ({
        ...reported(proof, entry),
        cause: undefined,
        ...(index >= MAX_PICTURES && { picture: undefined }),
      })),
    troubled: entries
      .filter(({ status }) => ['parked', 'regressed', 'flaky'].includes(status))
      .map((entry) => ({ ...reported(proof, entry), picture: undefined })),
    suite: proof.suite.state,
    repairs: proof.features.repairs().filter(({ at }) => at >= run.startedAt),
    proposed: proposed.map(({ description }) => description),
    missingSecrets,
  };
}
