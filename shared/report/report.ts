// The morning report: what a run proved, what it left for the user, and what it cost.
import type { FeatureCounts, FeatureStatus, Repair } from '../features';
import type { RunView } from '../long-run';
import type { SuiteState } from '../suite';

export interface ReportedFeature {
  number: number;
  description: string;
  status: FeatureStatus;
  /** Why it is parked, or how it failed. */
  cause?: string;
  /** How its proof is known. */
  labels: string[];
  /** The last frame of its proof. */
  picture?: string;
  costUsd: number;
}

export interface RunReport {
  project: string;
  run: RunView;
  counts: FeatureCounts;
  /** By this run, and passing still. */
  proven: ReportedFeature[];
  /** Parked, regressed or flaky. */
  troubled: ReportedFeature[];
  suite?: SuiteState;
  repairs: Repair[];
  proposed: string[];
  missingSecrets: string[];
}
