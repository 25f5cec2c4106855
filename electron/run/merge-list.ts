// The feature list is merged by feature, and not by line, so that two sessions never conflict in it.
import type { Feature } from '#shared/features';
import {
  appendAsWritten,
  EMPTY_LIST,
  featuresAsWritten,
  parseFeatureList,
  setFields,
} from '../features/files/feature-list';
import type { Identities } from '../features/state/identities';

export interface MergedList {
  text?: string;
  /** The keys of the features whose `passes` the session has changed. */
  changed: string[];
}

/** The head's list, with what the session has added and proven, whatever the user has since called those features. */
export function mergeList(
  texts: Record<'base' | 'session' | 'head', string | undefined>,
  identities: Identities,
): MergedList {
  const featuresIn = (text = EMPTY_LIST): Feature[] => parseFeatureList(text);
  const [base, session, head] = [featuresIn(texts.base), featuresIn(texts.session), featuresIn(texts.head)];
  identities.followRenames(base, head);
  const keyOf = identities.lookUp();
  const inBase = new Map(base.map((feature) => [keyOf(feature), feature]));
  const inHead = new Map(head.map((feature, index) => [keyOf(feature), index]));

  const written = featuresAsWritten(texts.session ?? EMPTY_LIST);
  const added = session.flatMap((own, index) =>
    inBase.has(keyOf(own)) || inHead.has(keyOf(own)) ? [] : { own, fields: written[index] ?? {} },
  );
  const changes = session.flatMap((own) => {
    const index = inHead.get(keyOf(own));
    const isChanged = own.passes !== (inBase.get(keyOf(own))?.passes ?? false);
    return index !== undefined && isChanged ? { own, index } : [];
  });
  const text =
    texts.head &&
    setFields(texts.head, new Map(changes.map(({ own, index }) => [index, { passes: own.passes }])));
  const additions = added.map(({ fields }) => fields);
  return {
    text: added.length > 0 ? appendAsWritten(text ?? EMPTY_LIST, additions) : text,
    changed: [...changes, ...added.filter(({ own }) => own.passes)].map(({ own }) => keyOf(own)),
  };
}
