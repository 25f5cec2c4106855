import {
  CHECK_VERSION,
  type CheckBody,
  type Feature,
  type FeatureRow,
  type FeatureStatus,
  keyOf,
} from '#shared/features';
import type { ProjectFiles, SavedCheck } from './files/project-files';
import { digestOf } from './files/snapshot';
import { type FeatureRecord, type LedgerState, newRecord } from './state/ledger';

/** A feature with everything that is known about it. */
export interface FeatureEntry extends FeatureRow {
  feature: Feature;
  saved?: SavedCheck;
  record: FeatureRecord;
}

export function checkDigest({ steps, command, setup = true, version = CHECK_VERSION }: CheckBody): string {
  // The digests of version 1 are stored, and have no place for the version.
  return digestOf(JSON.stringify([steps, command, setup, ...(version > 1 ? [version] : [])]));
}

/** The list's `passes` counts only beside a saved check that Relevo has not seen fail since. */
function statusOf(feature: Feature, saved: SavedCheck | undefined, record: FeatureRecord): FeatureStatus {
  const latest = saved && record.latest?.check === checkDigest(saved.check) ? record.latest : undefined;
  if (saved && feature.passes && latest?.passed !== false) return latest?.flaky ? 'flaky' : 'proven';
  if (record.parked !== undefined) return 'parked';
  if (!saved) return feature.passes ? 'claimed' : 'failing';
  return latest?.passed === false && (feature.passes || record.lastPassed) ? 'regressed' : 'failing';
}

export function entriesOf(files: ProjectFiles, state: Readonly<LedgerState>): FeatureEntry[] {
  return files.features.map((feature, index) => {
    const key = keyOf(feature);
    const saved = files.checks.get(key);
    const record = state.features[key] ?? newRecord();
    const { category, description } = feature;
    const status = statusOf(feature, saved, record);
    return { key, number: index + 1, category, description, status, feature, saved, record };
  });
}

export function indexOfKey(files: ProjectFiles, key: string): number {
  const index = files.features.findIndex((feature) => keyOf(feature) === key);
  if (index === -1) throw new Error('That feature is no longer in the list.');
  return index;
}
