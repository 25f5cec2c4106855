// The feature list is merged by feature, and not by line, so that two sessions never conflict in it.
import { type Feature, keyOf } from '#shared/features';
import { appendFeatures, EMPTY_LIST, parseFeatureList, setFields } from '../features/files/feature-list';
import type { OpenSession } from './run-store';

export const featuresIn = (text: string | undefined): Feature[] => parseFeatureList(text ?? EMPTY_LIST);

const byKey = (features: Feature[]): Map<string, Feature> =>
  new Map(features.map((feature) => [keyOf(feature), feature]));

/** Whether the two differ in no more than their wording. */
function hasSameSteps(old: Feature, now: Feature): boolean {
  return (
    old.steps.map((step) => step.replaceAll(old.description, now.description)).join('\n') ===
      now.steps.join('\n') || old.steps.join('\n') === now.steps.join('\n')
  );
}

/** The features that go by another key now, by their old one. A new one succeeds a lost one whose steps or place it has. */
export function renamesBetween(before: Feature[], after: Feature[]): Map<string, Feature> {
  const [oldKeys, newKeys] = [byKey(before), byKey(after)];
  const added = new Set(after.filter((feature) => !oldKeys.has(keyOf(feature))));
  const renames = new Map<string, Feature>();
  for (const [index, old] of before.entries()) {
    if (newKeys.has(keyOf(old))) continue;
    const inItsPlace = after.length === before.length ? after[index] : undefined;
    const successor =
      added
        .values()
        .find(
          (now) => now.description === old.description || (old.steps.length > 0 && hasSameSteps(old, now)),
        ) ?? (inItsPlace && added.has(inItsPlace) ? inItsPlace : undefined);
    if (!successor) continue;
    added.delete(successor);
    renames.set(keyOf(old), successor);
  }
  return renames;
}

export function followRenames(session: OpenSession, renames: ReadonlyMap<string, Feature>): void {
  const rekeyed = <Value>(values: Record<string, Value>): Record<string, Value> =>
    Object.fromEntries(
      Object.entries(values).map(([key, value]) => {
        const successor = renames.get(key);
        return [successor ? keyOf(successor) : key, value];
      }),
    );
  session.tasks = rekeyed(session.tasks);
  session.before = rekeyed(session.before);
}

export interface MergedList {
  text?: string;
  renames: Map<string, Feature>;
  /** The keys, as they are now, of the features whose `passes` the session has changed. */
  changed: string[];
}

/** The head's list, with what the session has added and proven. A proof does not carry over to steps that the user has rewritten. */
export function mergeList(texts: Record<'base' | 'session' | 'head', string | undefined>): MergedList {
  const [base, session, head] = [featuresIn(texts.base), featuresIn(texts.session), featuresIn(texts.head)];
  const renames = renamesBetween(base, head);
  const [inBase, inHead] = [byKey(base), byKey(head)];
  const added = session.filter((feature) => !inBase.has(keyOf(feature)) && !inHead.has(keyOf(feature)));
  const text =
    added.length > 0
      ? appendFeatures(
          texts.head ?? EMPTY_LIST,
          added.map(({ browser: _browser, ...fields }) => fields),
        )
      : texts.head;
  const places = new Map(featuresIn(text).map((feature, index) => [keyOf(feature), { feature, index }]));
  const changes = session.flatMap((own) => {
    const old = inBase.get(keyOf(own)) ?? { ...own, passes: false };
    const place = places.get(keyOf(renames.get(keyOf(own)) ?? own));
    const holds = place && own.passes !== old.passes && (!own.passes || hasSameSteps(old, place.feature));
    return holds ? { ...place, passes: own.passes } : [];
  });
  return {
    text: text && setFields(text, new Map(changes.map(({ index, passes }) => [index, { passes }]))),
    renames,
    changed: changes.map(({ feature }) => keyOf(feature)),
  };
}
