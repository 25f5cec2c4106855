// What stays unproven of a feature, and who may change that.
import type { Approval, CheckBody, Doubts, Finding } from '#shared/features';
import type { FeatureEntry } from '../../features/entries';
import { assertionsOf, keepsClaimsOf } from '../rules';

const PROVES_NOTHING = new Set<Finding['kind']>(['no_effect', 'old_code', 'copy', 'reads_back']);

/** A partly proven feature's check can be made stronger, or replaced if it is worthless, with nobody there to agree. */
export function isReplaceable({ status, saved }: FeatureEntry, check: CheckBody): boolean {
  if (status !== 'partial' || !saved || assertionsOf(saved.check) === assertionsOf(check)) return false;
  return (
    saved.check.findings?.some(({ kind }) => PROVES_NOTHING.has(kind)) || keepsClaimsOf(saved.check, check)
  );
}

/** What was admitted of a check stands until the check asserts something else, so no word alone takes it back. */
export function settleDoubts(
  { entry: { saved }, check, doubts }: { entry: FeatureEntry; check: CheckBody; doubts: Doubts },
  approval: Approval | undefined,
): Doubts {
  const earlier =
    saved && assertionsOf(saved.check) === assertionsOf(check) ? saved.check.unproven : undefined;
  const lines = [earlier, doubts.unproven, approval?.unproven].flatMap(
    (text) => text?.trim().split('\n') ?? [],
  );
  const findings = doubts.findings?.filter(
    ({ kind }) => !approval?.cleared?.some((each) => each.kind === kind && each.reason.trim()),
  );
  return {
    unproven: [...new Set(lines)].filter(Boolean).join('\n') || undefined,
    findings: findings?.length ? findings : undefined,
  };
}
