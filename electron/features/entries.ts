import {
  type Caveat,
  CHECK_VERSION,
  type CheckBody,
  describeDoubts,
  type Feature,
  type FeatureRow,
  type FeatureStatus,
  isPassing,
  type Rewording,
} from '#shared/features';
import type { ProjectFiles, SavedCheck } from './files/project-files';
import { digestOf } from './files/snapshot';
import { type FeatureRecord, type LedgerState, newRecord } from './state/ledger';
import { rewordingBetween } from './wording';

/** A feature with everything that is known about it. */
export interface FeatureEntry extends FeatureRow {
  feature: Feature;
  saved?: SavedCheck;
  record: FeatureRecord;
  rewording?: Rewording;
}

type Facts = Pick<FeatureEntry, 'feature' | 'saved' | 'record' | 'rewording'>;

export function checkDigest({ steps, command, setup = true, version = CHECK_VERSION }: CheckBody): string {
  // The digests of version 1 are stored, and have no place for the version.
  return digestOf(JSON.stringify([steps, command, setup, ...(version > 1 ? [version] : [])]));
}

/** Whether the feature has been proven by its saved check, so that a failure now is a regression. */
export function hasBeenProven({ saved, feature, record }: Facts): boolean {
  return Boolean(saved) && (feature.passes || Boolean(record.lastPassed));
}

/** The latest verdict on the check as it is saved now. */
function latestOf({ saved, record }: Facts): FeatureRecord['latest'] {
  return saved && record.latest?.check === checkDigest(saved.check) ? record.latest : undefined;
}

/** The list's `passes` counts only beside a check that is meant for this wording, and that Relevo has not seen fail since. */
function statusOf(facts: Facts, latest: FeatureRecord['latest']): FeatureStatus {
  const { feature, saved, record, rewording } = facts;
  const hasFailed = latest?.passed === false;
  if (saved && feature.passes && !hasFailed && !rewording?.isRewrite)
    return describeDoubts(saved.check) ? 'partial' : latest?.flaky ? 'flaky' : 'proven';
  if (record.parked !== undefined) return 'parked';
  if (hasFailed) return hasBeenProven(facts) ? 'regressed' : 'failing';
  return feature.passes ? 'claimed' : 'failing';
}

function caveatOf(facts: Facts, status: FeatureStatus, latest: FeatureRecord['latest']): Caveat | undefined {
  if (status === 'parked')
    return latest?.passed === false && hasBeenProven(facts) ? 'parked_regression' : undefined;
  if (facts.rewording && status !== 'regressed') return 'reworded';
  return isPassing(status) && !latest ? 'unreplayed' : undefined;
}

export function rewordingOf(feature: Feature, saved: SavedCheck | undefined): Rewording | undefined {
  if (!saved) return undefined;
  const { acceptedFor, hasOldName, check } = saved;
  const before = acceptedFor ?? (hasOldName ? { description: check.feature, steps: feature.steps } : feature);
  // The answer is what fixes the name in the file, so even a changed comma is asked about.
  return rewordingBetween(before, feature) ?? (hasOldName ? { before, isRewrite: false } : undefined);
}

export function entriesOf(files: ProjectFiles, state: Readonly<LedgerState>): FeatureEntry[] {
  return files.features.map((feature, index) => {
    const key = files.keys[index] ?? '';
    const saved = files.checks.get(key);
    const record = state.features[key] ?? newRecord();
    const facts = { feature, saved, record, rewording: rewordingOf(feature, saved) };
    const latest = latestOf(facts);
    const status = statusOf(facts, latest);
    const { category, description } = feature;
    return {
      key,
      number: index + 1,
      category,
      description,
      status,
      caveat: caveatOf(facts, status, latest),
      unproven: status === 'partial' ? describeDoubts(saved?.check ?? {}) : undefined,
      ...facts,
    };
  });
}

export function findFeature(files: ProjectFiles, key: string): { index: number; feature: Feature } {
  const index = files.keys.indexOf(key);
  const feature = files.features[index];
  if (!feature) throw new Error('That feature is no longer in the list.');
  return { index, feature };
}
