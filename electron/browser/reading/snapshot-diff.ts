// What changed between two snapshots of one document.
import { diffArrays } from 'diff';
import { clip } from '../clip';
import { flatten, headOf, isMereWrapper, type Item, lineOf, render } from './snapshot-tree';

const DIFF_LIMIT_MS = 100;
const MAX_GIST_CHARS = 60;

/** One place in a list: an element that went, one that came, or one that stayed. */
interface Pair {
  old?: Item;
  now?: Item;
}

export interface Difference {
  lines: string[];
  /** For each element that the page has replaced by its very likeness, the new ref and the old one. */
  heirs: Map<string, string>;
}

/** All that an element and its content say, apart from refs and focus. */
function lookOf({ role, name, states, text, children }: Item): string {
  return `${role}${name}${states}:${text}(${children.map(lookOf).join()})`;
}

/** A look that several siblings share tells none of them apart, unless they have no ref to confuse. */
function tellingLooks(items: Item[]): Map<Item, string> {
  const telling = [...Map.groupBy(items, lookOf)].filter(
    ([, alike]) => alike.length === 1 || flatten(alike).every(({ ref }) => !ref),
  );
  return new Map(telling.flatMap(([look, alike]) => alike.map((item) => [item, look] as const)));
}

function pairUp(before: Item[], after: Item[]): Pair[] {
  const looks = new Map([...tellingLooks(before), ...tellingLooks(after)]);
  const refs = new Set(after.map(({ ref }) => ref));
  const isSame = (old: Item, now: Item): boolean =>
    old.ref && refs.has(old.ref) ? old.ref === now.ref : looks.has(old) && looks.get(old) === looks.get(now);
  const parts = diffArrays(before, after, { comparator: isSame, timeout: DIFF_LIMIT_MS });
  if (!parts) return [...before.map((old) => ({ old })), ...after.map((now) => ({ now }))];
  const [olds, nows] = [before.values(), after.values()];
  return parts.flatMap(({ added, removed, value }) =>
    value.map(() => ({
      old: added ? undefined : olds.next().value,
      now: removed ? undefined : nows.next().value,
    })),
  );
}

/** One line for an element and all that it holds. */
function gistOf(item: Item): string {
  const words = flatten([item]).flatMap(({ name, text }) => text ?? name ?? []);
  return item.name || words.length === 0
    ? clip(headOf(item), 3 * MAX_GIST_CHARS)
    : `${headOf(item)}: ${clip(words.join(' '), MAX_GIST_CHARS)}`;
}

/** Gives a replaced element the ref of the one before it, in `after` itself. */
export function difference(before: Item[], after: Item[]): Difference {
  const heirs = new Map<string, string>();

  /** `own` is about the items themselves, and `inner` about what changed inside those that stayed. */
  function compare(olds: Item[], nows: Item[]): { own: string[]; inner: string[] } {
    const own: string[] = [];
    const inner: string[] = [];
    let isInserting = false;
    let isReplacing = false;
    for (const { old, now } of pairUp(olds, nows)) {
      if (old && !now) own.push(`- ${gistOf(old)}`);
      if (now && !old) own.push(...render([now]).map((line) => `+ ${line.replace('- ', '')}`));
      if (old && now) {
        if (old.ref && now.ref && old.ref !== now.ref) {
          heirs.set(now.ref, old.ref);
          now.ref = old.ref;
        }
        if (isInserting) own.push(`  (before ${headOf(now)})`);
        const changes = compare(old.children, now.children);
        if (lineOf(old) !== lineOf(now)) own.push(`~ ${lineOf(now)}`);
        if (isMereWrapper(now, nows)) own.push(...changes.own);
        else if (changes.own.length > 0) {
          const hasTwin = nows.some((one) => one !== now && one.role === now.role);
          inner.push(`in ${hasTwin ? gistOf(now) : headOf(now)}`, ...changes.own);
        }
        inner.push(...changes.inner);
      }
      isReplacing = !now || (isReplacing && !old);
      isInserting = !old && !isReplacing;
    }
    return { own, inner };
  }

  const { own, inner } = compare(before, after);
  return { lines: [...own, ...inner], heirs };
}
