// Pure functions on the text of a snapshot: an indented list, one element a line.
import { diffArrays } from 'diff';
import type { Target } from '#shared/steps';
import { clip } from '../clip';

const MAX_SNAPSHOT_CHARS = 16_000;
const MAX_LINE_CHARS = 1500;
const KEPT_AT_END = 2;
const DIFF_LIMIT_MS = 200;
const ELEMENT_LINE = /^\s*- '?([a-z]+)(?: ("(?:[^"\\]|\\.)*"))?[^"]*?\[ref=(\w+)\]/;

export const HOW_TO_NARROW =
  'Part of this large page is left out. Narrow it with a target, like {"action":"snapshot","target":{"role":"row","has_text":"…"}}.';

interface Item {
  line: string;
  children: Item[];
}

const depthOf = (line: string): number => line.search(/\S/);

function parse(snapshot: string): Item[] {
  const top: Item[] = [];
  const open: Item[] = [];
  for (const line of snapshot.split('\n')) {
    while (depthOf(open.at(-1)?.line ?? '') >= Math.max(0, depthOf(line))) open.pop();
    const item = { line: clip(line, MAX_LINE_CHARS), children: [] };
    (open.at(-1)?.children ?? top).push(item);
    open.push(item);
  }
  return top;
}

function render(items: Item[], maxSiblings: number): string[] {
  const lines = (some: Item[]): string[] =>
    some.flatMap(({ line, children }) => [line, ...render(children, maxSiblings)]);
  const hidden = items.length - maxSiblings - KEPT_AT_END;
  if (hidden <= 1) return lines(items);
  const gap = `${' '.repeat(Math.max(0, depthOf(items[0]?.line ?? '')))}- … ${hidden} more`;
  return [...lines(items.slice(0, maxSiblings)), gap, ...lines(items.slice(-KEPT_AT_END))];
}

/** Shortens the longest lists first, so that what comes after a huge table still shows. */
export function bound(snapshot: string): string {
  if (snapshot.length <= MAX_SNAPSHOT_CHARS) return snapshot;
  const items = parse(snapshot);
  let text = snapshot;
  for (let maxSiblings = 256; maxSiblings >= 4 && text.length > MAX_SNAPSHOT_CHARS; maxSiblings /= 2) {
    text = render(items, maxSiblings).join('\n');
  }
  return `${clip(text, MAX_SNAPSHOT_CHARS)}\n${HOW_TO_NARROW}`;
}

/** Drops what says nothing: links and buttons always have a pointer cursor. */
export function tidy(snapshot: string): string {
  return snapshot.replaceAll(/^(\s*- '?(?:link|button)\b.*) \[cursor=pointer\]/gm, '$1');
}

const essence = (line: string): string => line.trim().replace(' [active]', '').replace(/:$/, '');
const marked = (mark: string, line: string): string =>
  `${mark} ${clip(line.replace('- ', ''), MAX_LINE_CHARS)}`;

/** Lines that went (-) and came (+), each run under the line that holds it. Undefined when the whole is no longer. */
export function difference(before: string, after: string): string | undefined {
  const [oldLines, newLines] = [before.split('\n'), after.split('\n')];
  const parts = diffArrays(oldLines.map(essence), newLines.map(essence), { timeout: DIFF_LIMIT_MS });
  if (!parts) return undefined;

  const lines: string[] = [];
  let [oldAt, newAt, shownUpTo] = [0, 0, -1];
  for (const { added, removed, count } of parts) {
    const run = removed ? oldLines.slice(oldAt, oldAt + count) : newLines.slice(newAt, newAt + count);
    if (added || removed) {
      const holder = newLines.findLastIndex(
        (line, at) => at < newAt && depthOf(line) < depthOf(run[0] ?? ''),
      );
      if (holder > shownUpTo) lines.push(marked(' ', newLines[holder] ?? ''));
      lines.push(...run.filter(Boolean).map((line) => marked(added ? '+' : '-', line)));
      shownUpTo = newAt + (added ? count : 0) - 1;
    }
    if (!added) oldAt += count;
    if (!removed) newAt += count;
  }
  const text = lines.join('\n');
  return text.length > Math.min(after.length, MAX_SNAPSHOT_CHARS) ? undefined : text;
}

/** The element that has the keyboard, unless that is the page itself. */
export function focusedIn(snapshot: string): string | undefined {
  const line = snapshot.split('\n').findLast((one) => one.includes(' [active]'));
  return line && !line.startsWith('- generic')
    ? ELEMENT_LINE.exec(line)?.[0].trim().slice(2).replace(' [active]', '')
    : undefined;
}

/** The role and name of each element that has a ref and a name. */
export function namedRefsIn(snapshot: string): [ref: string, target: Target][] {
  return snapshot.split('\n').flatMap((line) => {
    const [, role, name, ref] = ELEMENT_LINE.exec(line) ?? [];
    if (!ref || !name || role === 'generic') return [];
    return [
      [
        ref,
        {
          role,
          name: name
            .slice(1, -1)
            .replaceAll(/\\(["\\])/g, '$1')
            .replaceAll("''", "'"),
        },
      ],
    ];
  });
}

function letterPairs(text: string): Set<string> {
  const lower = text.toLowerCase();
  return new Set(Array.from({ length: lower.length - 1 }, (_, at) => lower.slice(at, at + 2)));
}

/** The few lines most like a target that matched nothing. */
export function nearest(snapshot: string, target: Target): string[] {
  const wanted = letterPairs(
    target.name ??
      target.label ??
      target.placeholder ??
      target.text ??
      target.has_text ??
      target.test_id ??
      target.css ??
      '',
  );
  const score = (line: string): number => {
    const words = line.replaceAll(/^- '?[a-z]+|\[[^\]]*\]/g, '');
    const shared = letterPairs(words).intersection(wanted).size / Math.max(1, wanted.size);
    return shared + (line.startsWith(`- ${target.role} `) ? 0.5 : 0);
  };
  return snapshot
    .split('\n')
    .map((line) => clip(essence(line), 160))
    .map((line) => ({ line, score: score(line) }))
    .filter((one) => one.score >= 0.5)
    .toSorted((a, b) => b.score - a.score)
    .slice(0, 5)
    .map(({ line }) => line);
}
