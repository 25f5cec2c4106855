// Compares what features say. No rule can tell whether two texts mean the same, so the user has the last word.
import { type Feature, keyOf, type Rewording, type Wording } from '#shared/features';

const SIMILAR = 0.5;
/** With no steps, the description is all that says what is meant. */
const SIMILAR_WITHOUT_STEPS = 0.8;
const MAX_COMPARISONS = 10_000;
const TURNS_THE_SENSE = /^(\d.*|no|not|never|none|without|cannot|only|.*n['’]t)$/;

/** Signs count as words, since "a > b" is not "a < b". */
const wordsOf = (text: string): string[] =>
  text
    .normalize()
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+(?:['’]\p{L}+)?|\p{S}/gu) ?? [];

const plain = (text: string): string => wordsOf(text).join(' ');

/** The share of their words that two texts have in common, from 0 to 1. */
function similarity(a: string, b: string): number {
  const [first, second] = [new Set(wordsOf(a)), new Set(wordsOf(b))];
  return (2 * first.intersection(second).size) / (first.size + second.size || 1);
}

export const wordingOf = ({ description, steps }: Wording): Wording => ({ description, steps });

/** A step may quote the description, and change with it. */
function hasSameSteps(old: Wording, now: Wording): boolean {
  const requoted = old.steps.map((step) => step.replaceAll(old.description, () => now.description));
  return [old.steps, requoted].some((steps) => plain(steps.join(' ')) === plain(now.steps.join(' ')));
}

/** Undefined when no more than case, spacing and punctuation differ. */
export function rewordingBetween(before: Wording, now: Wording): Rewording | undefined {
  if (before.description === now.description && before.steps.join('\n') === now.steps.join('\n'))
    return undefined;
  if (!hasSameSteps(before, now)) return { before, isRewrite: true };
  if (plain(before.description) === plain(now.description)) return undefined;
  const changed = new Set(wordsOf(before.description)).symmetricDifference(new Set(wordsOf(now.description)));
  const isClose =
    similarity(before.description, now.description) >=
    (now.steps.length > 0 ? SIMILAR : SIMILAR_WITHOUT_STEPS);
  return { before, isRewrite: !isClose || changed.values().some((word) => TURNS_THE_SENSE.test(word)) };
}

/** What the model is told of a feature that no longer says what its check was accepted for. */
export function describeRewrite({ before }: Rewording, now: Wording): string {
  const quoted = ({ description, steps }: Wording): string =>
    `"${description}"${steps.length > 0 ? ` (${steps.join('; ')})` : ''}`;
  return (
    `The user has rewritten ${quoted(before)} as ${quoted(now)}, and its check is from before. ` +
    'If the check covers all of the new wording, confirm it with verify_feature and no steps. Otherwise build what is missing, and give new steps.'
  );
}

export interface Listed extends Wording, Pick<Feature, 'id'> {
  /** The path of its check. */
  check?: string;
  /** Its check has gone with it, so it was removed, and whatever has its place is another feature. */
  isRemoved?: boolean;
}

/** For each feature that only this list has, the shared one before it, its place after that, and how many stand there. */
function placesIn(list: Listed[], isShared: (feature: Listed) => boolean): Map<Listed, string> {
  let anchor = '';
  const gaps = Map.groupBy(list, (feature) => (isShared(feature) ? void (anchor = keyOf(feature)) : anchor));
  gaps.delete(undefined);
  return new Map(
    gaps
      .entries()
      .flatMap(([after, gap]) =>
        gap.map((each, index) => [each, `${index}/${gap.length} ${after}`] as const),
      ),
  );
}

/** Pairs each feature that `after` has under another name with what it was in `before`, by the surest sign first. */
export function renamesBetween<Old extends Listed, New extends Listed>(
  before: Old[],
  after: New[],
): Map<New, Old> {
  const shared = new Set(before.map(keyOf)).intersection(new Set(after.map(keyOf)));
  const isShared = (feature: Listed): boolean => shared.has(keyOf(feature));
  const lost = new Set(before.filter((feature) => !isShared(feature)));
  const added = new Set(after.filter((feature) => !isShared(feature)));
  const renames = new Map<New, Old>();
  if (lost.size === 0 || added.size === 0) return renames;

  const pair = (old: Old, now: New): void => {
    if (!lost.has(old) || !added.has(now)) return;
    lost.delete(old);
    added.delete(now);
    renames.set(now, old);
  };
  const mayBeOne = (old: Old, now: New): boolean =>
    (old.id === undefined || now.id === undefined) && now.check === undefined;
  /** A sign counts only where one feature of each list has it. */
  const pairBy = (signOf: (feature: Listed) => string | undefined, allows?: typeof mayBeOne): void => {
    const successors = Map.groupBy(after, signOf);
    for (const [sign, [old, rival]] of Map.groupBy(before, signOf)) {
      const [now, another] = successors.get(sign) ?? [];
      if (sign && old && now && !rival && !another && (allows?.(old, now) ?? true)) pair(old, now);
    }
  };

  pairBy(({ description }) => keyOf({ description }));
  pairBy(({ check }) => check);
  pairBy(({ steps }) => plain(steps.join(' ')), mayBeOne);
  if (lost.size * added.size <= MAX_COMPARISONS) {
    const scored = [...lost].flatMap((old) =>
      [...added].map((now) => ({ old, now, score: similarity(old.description, now.description) })),
    );
    for (const { old, now, score } of scored.toSorted((a, b) => b.score - a.score))
      if (score > SIMILAR && mayBeOne(old, now) && !old.isRemoved) pair(old, now);
  }
  // A list with nothing left of the old one is a new list, unless it is a single feature.
  if (shared.size + renames.size === 0 && before.length > 1) return renames;
  const places = new Map([...placesIn(before, isShared), ...placesIn(after, isShared)]);
  pairBy(
    (feature) => places.get(feature),
    (old, now) => mayBeOne(old, now) && !old.isRemoved,
  );
  return renames;
}
