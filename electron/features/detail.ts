import type { FeatureDetail } from '#shared/ipc/features';
import { isBookkeeping } from '../app/trees';
import type { Checkpoints } from '../workspace/checkpoints/checkpoints';
import type { FeatureBook } from './feature-book';
import { changedScripts, scriptsNamedBy } from './scripts';
import type { FeatureRecord, Ledger } from './state/ledger';
import type { ScoreStore } from './state/score-store';

interface Parts {
  root: string;
  book: FeatureBook;
  ledger: Ledger;
  scores: ScoreStore;
  checkpoints: Checkpoints;
}

/** Undefined before the proof, and once its checkpoints have been pruned. */
async function workOf(
  { startTree: from, provenTree: to }: FeatureRecord,
  checkpoints: Checkpoints,
): Promise<FeatureDetail['work']> {
  if (!from || !to) return undefined;
  const changes = await checkpoints.changes(from, to).catch(() => undefined);
  return (
    changes && { from, to, files: changes.map(({ path }) => path).filter((path) => !isBookkeeping(path)) }
  );
}

export async function detailOf(
  key: string,
  { root, book, ledger, checkpoints, scores }: Parts,
): Promise<FeatureDetail> {
  const { number, status, caveat, unproven, rewording, feature, saved, record } = book.byKey(key);
  const { proof, latest, objection, report } = book.evidenceOf(key);
  const command = saved?.check.command;
  return {
    number,
    status,
    caveat,
    unproven,
    score: scores.of([book.byKey(key)]).find((score) => score.key === key),
    rewording,
    feature,
    check: saved?.check ?? record.draft,
    checkPath: saved?.path,
    author: saved?.check.author,
    proof: saved && proof,
    // A verdict on a check that has since been edited says nothing of the present one.
    latest: caveat === 'unreplayed' ? undefined : latest,
    objection,
    report,
    brokenBy: record.brokenBy && { kind: 'commit', ...record.brokenBy },
    parked: record.parked,
    answers: record.answers ?? [],
    attempts: record.attempts,
    costUsd: record.costUsd,
    work: await workOf(record, checkpoints),
    changedScripts: command ? changedScripts(scriptsNamedBy(command, root), ledger.state.scripts) : [],
  };
}
