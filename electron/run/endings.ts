// What is said of a run that has ended: once at its end, and again whenever the window shows it.
import { countFeatures } from '#shared/features';
import { formatCount } from '#shared/format';
import type { Ending } from '#shared/long-run';
import { summarizeSuite } from '#shared/suite';
import type { Proof } from '../checkout/proof';
import type { FeatureEntry } from '../features/entries';
import { nameOf } from './assignment';

/** For a list in which no session can be begun. */
export function endingOfList(proof: Proof, entries: FeatureEntry[] = proof.features.entries()): Ending {
  const { passing, total, parked, partial } = countFeatures(entries);
  const { length: proposed } = proof.waiting().proposed;
  const proposals =
    proposed > 0
      ? ` The agent proposes ${formatCount(proposed, 'more feature')}, for you to accept or decline.`
      : '';
  const latest = proof.suite.state?.latest;
  const tests = latest?.failure
    ? ` ${summarizeSuite(latest)} No session of this run is known to have caused that.`
    : '';
  if (total === 0) return { kind: 'blocked', text: 'The feature list is empty. Start a run with a goal.' };
  const partly =
    partial > 0 ? ` Only partly proven: ${nameOf(entries.filter(({ unproven }) => unproven))}.` : '';
  if (passing === total && partly)
    return {
      kind: 'done',
      text: `${total === 1 ? 'The one feature passes' : `All ${total} features pass`}.${partly}${tests}${proposals}`,
    };
  if (passing === total)
    return {
      kind: 'done',
      text: `${total === 1 ? 'The one feature is' : `All ${total} features are`} proven.${tests}${proposals}`,
    };
  const waiting = total - passing - parked;
  const needy = waiting > 0 ? ` ${formatCount(waiting, 'more feature')} cannot be built before those.` : '';
  const regressed = entries.filter(({ caveat }) => caveat === 'parked_regression');
  const broken = regressed.length > 0 ? ` Proven before, and still broken: ${nameOf(regressed)}.` : '';
  return {
    kind: 'parked',
    text: `${passing} of ${total} features pass, and ${parked} parked for you.${partly}${broken}${needy}${tests}${proposals}`,
  };
}

/** For a list that has gained work since the run ended. */
export function describeWorkLeft(entries: FeatureEntry[]): string {
  const { passing, total, parked } = countFeatures(entries);
  const left = formatCount(total - passing - parked, 'open feature');
  return `${passing} of ${total} features pass${parked > 0 ? `, and ${parked} parked` : ''}. Resume to work on the ${left}.`;
}

/** `inTheWay` is missing where the user has switched to another branch. */
export function describeFolderBehind(branch: string | undefined, inTheWay: string | undefined): string {
  const where = `The work is on the branch ${branch}, and not in your folder`;
  return inTheWay
    ? `${where}, where changes of yours are in the way (${inTheWay}). Commit them and merge that branch, or stash them and switch to it.`
    : `${where}, which is on another.`;
}

export function describeStartFailure(cause: string): string {
  return `At the run's end the app ran in its checkout, but not in your folder. Install its dependencies there (\`npm install\` or the like), and run \`relevo verify\`. ${cause}`;
}
