import path from 'node:path';
import { describeScore, type Score, tallyOf } from '#shared/challenge';
import { countFeatures, isPassing, labelsOfProof } from '#shared/features';
import type { RunView } from '#shared/long-run';
import type { ReportedFeature, RunReport } from '#shared/report/report';
import type { Proof } from '../../checkout/proof';
import { describeFailure } from '../../checks/failure-groups';
import type { FeatureEntry } from '../../features/entries';

/** With more, the report's file would be too large to send. */
const MAX_PICTURES = 300;

function reported({ features }: Proof, entry: FeatureEntry, scores: Score[] = []): ReportedFeature {
  const score = scores.find(({ key }) => key === entry.key);
  const { key, number, description, status, saved, record } = entry;
  const { proof, latest } = features.evidenceOf(key);
  const failure = latest?.failure ?? latest?.flake;
  return {
    number,
    description,
    status,
    cause: status === 'parked' ? record.parked : (entry.unproven ?? (failure && describeFailure(failure))),
    labels: [
      status === 'partial' ? 'Partly proven' : 'Replayed',
      ...labelsOfProof(proof, saved?.check.author).map(({ text }) => text),
      ...(score && !score.skipped ? [`Planted faults: ${describeScore(score)}`] : []),
    ],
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
  const scores = proof.scores.of(entries);
  const faults = tallyOf(scores);
  const isUnfixed = ({ status, saved }: FeatureEntry): boolean =>
    saved?.check.author === 'reviewer' && !isPassing(status);
  return {
    faults: faults.total > 0 ? faults : undefined,
    survivors: scores.flatMap(({ survivors }) => survivors),
    unfixed: entries.filter(isUnfixed).map((entry) => ({ ...reported(proof, entry), picture: undefined })),
    project: path.basename(root),
    run,
    counts: countFeatures(entries),
    proven: entries
      .filter(({ key, status }) => gained.has(key) && isPassing(status))
      .map((entry, index) => ({
        ...reported(proof, entry, scores),
        cause: undefined,
        ...(index >= MAX_PICTURES && { picture: undefined }),
      })),
    troubled: entries
      .filter(
        (entry) => ['parked', 'regressed', 'flaky', 'partial'].includes(entry.status) && !isUnfixed(entry),
      )
      .map((entry) => ({ ...reported(proof, entry), picture: undefined })),
    suite: proof.suite.state,
    repairs: proof.features.repairs().filter(({ at }) => at >= run.startedAt),
    proposed: proposed.map(({ description }) => description),
    missingSecrets,
  };
}
