// A snapshot is an indented list with one element a line. Here it is a tree, and becomes text again.
import { clip } from '../clip';

const MAX_SNAPSHOT_CHARS = 14_000;
const MAX_LINE_CHARS = 1500;
const KEPT_AT_END = 2;
const ELEMENT = /^'?([a-z]+)(?: ("(?:[^"\\]|\\.)*"))?((?: \[[^\]]*\])*)'?(?:: (.*))?$/s;

const HOW_TO_NARROW =
  'Part of this large page is left out. Narrow it with a target, like {"action":"snapshot","target":{"role":"row","has_text":"…"}}.';

export interface Item {
  /** A line that is no element, such as a property, is all role. */
  role: string;
  /** In its quotes. */
  name?: string;
  /** Such as ` [checked] [level=2]`. */
  states: string;
  ref?: string;
  text?: string;
  hasFocus: boolean;
  children: Item[];
}

function parseLine(line: string): Item {
  const [, role = line, name, marks = '', text] = ELEMENT.exec(line) ?? [];
  // Links and buttons always have a pointer cursor, so there it says nothing.
  const idle = /^(link|button)$/.test(role)
    ? / \[(active|ref=\w+|cursor=pointer)\]/g
    : / \[(active|ref=\w+)\]/g;
  return {
    role,
    // YAML doubles the apostrophes of a line that it has to quote.
    name: line.startsWith("'") ? name?.replaceAll("''", "'") : name,
    states: marks.replaceAll(idle, ''),
    ref: /\[ref=(\w+)\]/.exec(marks)?.[1],
    text,
    hasFocus: marks.includes('[active]'),
    children: [],
  };
}

export function parse(snapshot: string): Item[] {
  const top: Item[] = [];
  const open: { item: Item; depth: number }[] = [];
  for (const line of snapshot.split('\n').filter(Boolean)) {
    const depth = line.search(/\S/);
    while ((open.at(-1)?.depth ?? -1) >= depth && open.length > 0) open.pop();
    const holder = open.at(-1)?.item;
    const content = line.trim().replace(/^- /, '').replace(/:$/, '');
    // A link to a place in the page is written in two ways, by whether the address has such a place already.
    const url = /^\/url: "?(.*?)"?$/.exec(content)?.[1]?.replace(/^\/#/, '#');
    if (holder && url !== undefined) holder.states += ` [url=${url}]`;
    else {
      const item = parseLine(content);
      (holder?.children ?? top).push(item);
      open.push({ item, depth });
    }
  }
  return top;
}

/** Every item of the tree, each before those that it holds. */
export function flatten(items: Item[]): Item[] {
  return items.flatMap((item) => [item, ...flatten(item.children)]);
}

/** The element without its text: `button "Save" [ref=e5]`. */
export function headOf({ role, name, states, ref }: Item): string {
  return `${role}${name ? ` ${name}` : ''}${states}${ref ? ` [ref=${ref}]` : ''}`;
}

export function lineOf(item: Item): string {
  return `${clip(headOf({ ...item, ref: undefined }), MAX_LINE_CHARS)}${item.ref ? ` [ref=${item.ref}]` : ''}${item.text === undefined ? '' : `: ${clip(item.text, MAX_LINE_CHARS)}`}`;
}

const isBox = ({ role, name, states, children }: Item): boolean =>
  role === 'generic' && !name && !states && children.length > 0;

/** A nameless box tells something only if it groups several things apart from a neighbour's. */
export function isMereWrapper(item: Item, siblings: Item[]): boolean {
  return isBox(item) && (item.children.length === 1 || !siblings.some((one) => one !== item && isBox(one)));
}

export function render(items: Item[], indent = '', maxSiblings = Infinity): string[] {
  const lines = (some: Item[]): string[] =>
    some.flatMap((item) =>
      isMereWrapper(item, items)
        ? render(item.children, indent, maxSiblings)
        : [`${indent}- ${lineOf(item)}`, ...render(item.children, `${indent}  `, maxSiblings)],
    );
  const hidden = items.length - maxSiblings - KEPT_AT_END;
  if (hidden <= 1) return lines(items);
  const gap = `${indent}- … ${hidden} more`;
  return [...lines(items.slice(0, maxSiblings)), gap, ...lines(items.slice(-KEPT_AT_END))];
}

/** Shortens the longest lists first, so that what comes after a huge table still shows. */
export function boundedText(items: Item[]): string {
  let text = render(items).join('\n');
  const isPartial = text.length > MAX_SNAPSHOT_CHARS || /^- … /m.test(text);
  for (let maxSiblings = 256; maxSiblings >= 4 && text.length > MAX_SNAPSHOT_CHARS; maxSiblings /= 2) {
    text = render(items, '', maxSiblings).join('\n');
  }
  return isPartial ? `${clip(text, MAX_SNAPSHOT_CHARS)}\n${HOW_TO_NARROW}` : text;
}
