// How text and JSON are compared with what a step expects.
import vm from 'node:vm';

/** Stands between two boxes of a page, where a reader may or may not see a space. */
export const BOUNDARY = '\u001f';

const MAX_QUOTED_CHARS = 300;
const PATTERN_LIMIT_MS = 1000;

/** The app is not as a step expects. Any other error means that the step could not tell. */
export class Unmet extends Error {}

export interface TextRules {
  /** In version 1, a number is also found inside a longer one. */
  version?: 1 | 2;
  exact?: boolean;
  ignoresCase?: boolean;
  /** In a file or a reply, a comma parts two numbers, and a line break or a tab is not a space. */
  isData?: boolean;
}

export const escapeForPattern = (text: string): string => text.replaceAll(/[\\^$.*+?()[\]{}|/-]/g, '\\$&');

const withoutHints = (text: string): string => text.replaceAll(/[\u200b\u00ad]/g, '');

export const squeeze = (text: string): string =>
  withoutHints(text).replaceAll(BOUNDARY, ' ').replaceAll(/\s+/g, ' ').trim();

export function quote(text: string | null | undefined): string {
  if (typeof text !== 'string') return 'missing';
  return JSON.stringify(text.length > MAX_QUOTED_CHARS ? `${text.slice(0, MAX_QUOTED_CHARS)}…` : text);
}

/** Any kind of line ending stands for any other. */
function dataPattern(text: string): string {
  return withoutHints(text).split(/\r?\n/).map(escapeForPattern).join('\\r?\\n').replaceAll(/ +/g, ' +');
}

/** An empty `wanted` means that there is no text. On a page, runs of white space count as one space. */
export function hasText(actual: string, wanted: string, rules: TextRules = {}): boolean {
  const { version = 2, exact, ignoresCase, isData } = rules;
  const words = squeeze(wanted);
  if (words === '') return squeeze(actual) === '';
  const gap = `[\\s${BOUNDARY}]`;
  const spelt = (word: string): string => Array.from(word, escapeForPattern).join(`${BOUNDARY}*`);
  const body = isData ? dataPattern(wanted.trim()) : words.split(' ').map(spelt).join(`${gap}+`);
  const point = isData ? '\\.' : '[.,]';
  const before = version > 1 && /^\d/.test(words) ? `(?<!\\d${point}?|(?:^|[\\s(:=${BOUNDARY}])[-−])` : '';
  const after = version > 1 && /\d$/.test(words) ? `(?!${point}?\\d)` : '';
  const source = exact ? `^${gap}*${body}${gap}*$` : before + body + after;
  return new RegExp(source, ignoresCase ? 'i' : '').test(withoutHints(actual));
}

/** For Playwright's `hasText`, which has no option for an exact match. */
export function wholeText(text: string): RegExp {
  return new RegExp(`^\\s*${squeeze(text).split(' ').map(escapeForPattern).join('\\s+')}\\s*$`);
}

/** The first group of the pattern's match, or else the whole match. */
export function firstGroup(pattern: string, text: string): string | undefined {
  const scope = { pattern: new RegExp(pattern), text };
  try {
    // Only a script can be given a time limit, and a pattern that backtracks would hang the whole program.
    const match: RegExpExecArray | null = vm.runInNewContext('pattern.exec(text)', scope, {
      timeout: PATTERN_LIMIT_MS,
    });
    return match?.[1] ?? match?.[0];
  } catch {
    throw new SyntaxError(
      `The pattern /${pattern}/ takes too long. Avoid a repeat within a repeat, as in (a+)+.`,
    );
  }
}

/** Objects may have more fields, and lists more items in any order. An empty list means empty. */
export function includesJson(actual: unknown, wanted: unknown): boolean {
  if (typeof wanted !== 'object' || wanted === null) return actual === wanted;
  if (typeof actual !== 'object' || actual === null || Array.isArray(actual) !== Array.isArray(wanted))
    return false;
  if (Array.isArray(actual) && Array.isArray(wanted))
    return wanted.length === 0 ? actual.length === 0 : includesItems(actual, wanted);
  return Object.entries(wanted).every(([name, part]) => includesJson(Reflect.get(actual, name), part));
}

/** Each wanted item needs an item of its own, so one that is taken may have to be handed on. */
function includesItems(actual: unknown[], wanted: unknown[]): boolean {
  const takenBy = new Map<number, number>();
  const place = (wantedIndex: number, tried: Set<number>): boolean =>
    actual.some((item, index) => {
      if (tried.has(index) || !includesJson(item, wanted[wantedIndex])) return false;
      const holder = takenBy.get(index);
      tried.add(index);
      if (holder !== undefined && !place(holder, tried)) return false;
      takenBy.set(index, wantedIndex);
      return true;
    });
  return wanted.every((_item, index) => place(index, new Set()));
}

/** Undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
