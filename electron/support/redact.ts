// How a secret's value is found in text, and what stands in its place.

export interface Secret {
  value: string;
  placeholder: string;
}

/**
 * `output` is what a program or a page said. `source` is code or prose, in which a secret that is an ordinary word
 * stays. `secret-file` is a file that the user has let the agent read, and whose own values stay.
 */
export type TextKind = 'output' | 'source' | 'secret-file';

export type Redact = (text: string, kind?: TextKind) => string;

export interface Redaction {
  redact: Redact;
  /** Looks for secrets that have appeared since. */
  refresh(): Promise<void>;
  /** The values that no commit may hold. */
  unmistakable(): Promise<string[]>;
}

const MIN_NAMED_CHARS = 4;
const MIN_UNNAMED_CHARS = 6;
const REDACTED = '[redacted]';
export const TYPED_PASSWORD = '[password]';
const PLACEHOLDER = /\[redacted\]|\[password\]|\{\{env\.\w+\}\}/g;

const WORDS = /^([A-Za-z][a-z]{0,11}([-_ ][a-z]{1,12})*|\d{1,8}|.{1,5})$/;
/** More words than fit in this are a passphrase. */
const MAX_ORDINARY_CHARS = 16;

const coreOf = (value: string): string => URL.parse(value)?.password || value;

/** Such as `password`, `change-me` or `123456`, which code and prose hold without giving anything away. */
export function isOrdinaryWord(value: string): boolean {
  return coreOf(value).length <= MAX_ORDINARY_CHARS && WORDS.test(coreOf(value));
}

/** Also such as `admin123` or `dev-secret-change-me`, which a seed script or a test may well hold. */
export function isGuessable(value: string): boolean {
  return WORDS.test(coreOf(value)) || /^[A-Za-z][a-z]*\d{1,4}!?$/.test(coreOf(value));
}

/** Nothing, for a value so short that hiding it would garble ordinary text. */
export function namedSecret(name: string, value: string): Secret[] {
  return value.length < MIN_NAMED_CHARS ? [] : [{ value, placeholder: `{{env.${name}}}` }];
}

/** For values that have no name. Hiding a short one would garble ordinary text, and tell what it is. */
export function unnamedSecrets(values: Iterable<string>, placeholder = REDACTED): Secret[] {
  return [...values]
    .filter(({ length }) => length >= MIN_UNNAMED_CHARS)
    .map((value) => ({ value, placeholder }));
}

export function countPlaceholders(text: string): number {
  return text.match(PLACEHOLDER)?.length ?? 0;
}

/** The value as it is, and as JSON, an address, a form and HTML spell it. */
export function spellingsOf(value: string): string[] {
  const inHtml = value.replaceAll('&', '&amp;').replaceAll('\u00a0', '&nbsp;');
  const inElement = inHtml.replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const plain = [value, inElement, ...[inHtml, inElement].map((each) => each.replaceAll('"', '&quot;'))];
  return [
    ...new Set([
      ...plain,
      ...plain.map((each) => JSON.stringify(each).slice(1, -1)),
      encodeURIComponent(value.toWellFormed()),
      new URLSearchParams({ '': value }).toString().slice(1),
    ]),
  ];
}

/** One pass, longest first, so that no part of a secret is left and no placeholder is itself redacted. */
export function replaceSecrets(text: string, secrets: Secret[]): string {
  const placeholders = new Map<string, string>();
  for (const { value, placeholder } of secrets.toReversed())
    for (const spelling of spellingsOf(value))
      if (text.includes(spelling)) placeholders.set(spelling, placeholder);
  if (placeholders.size === 0) return text;
  const patterns = [...placeholders.keys()]
    .sort((a, b) => b.length - a.length)
    .map((spelling) => RegExp.escape(spelling));
  const anyOfThem = new RegExp([PLACEHOLDER.source, ...patterns].join('|'), 'g');
  return text.replaceAll(anyOfThem, (found) => placeholders.get(found) ?? found);
}
