// The `{{…}}` in the strings of a step or a command.
import { mapStringsIn } from './map-strings';
import type { Step } from './steps';

export const RESERVED_NAMES = ['unique', 'user', 'today', 'env'];

const PLACEHOLDER = /\{\{\s*([^{}]*?)\s*\}\}/g;
const PLACEHOLDER_OR_ESCAPE = /(\{\{\{\{|\{\{[^{}]*\}\})/;

export type Placeholder =
  | { kind: 'unique' | 'user' }
  | { kind: 'today'; days: number }
  | { kind: 'secret' | 'kept'; name: string };

function parse(name: string): Placeholder {
  if (name === 'unique' || name === 'user') return { kind: name };
  if (/^env\.\w+$/.test(name)) return { kind: 'secret', name: name.slice('env.'.length) };
  if (/^today(\s*[+-]\s*\d{1,5})?$/.test(name))
    return { kind: 'today', days: Number(name.replaceAll(/today|\s/g, '')) };
  return { kind: 'kept', name };
}

/** The plain stretches of a text, and between them its placeholders. */
export function splitAtPlaceholders(text: string): (string | Placeholder)[] {
  return text.split(PLACEHOLDER_OR_ESCAPE).map((piece, index) => {
    if (index % 2 === 0) return piece;
    return piece === '{{{{' ? '{{' : parse(piece.slice(2, -2).trim());
  });
}

export function fillPlaceholders(text: string, valueOf: (placeholder: Placeholder) => string): string {
  return splitAtPlaceholders(text)
    .map((piece) => (typeof piece === 'string' ? piece : valueOf(piece)))
    .join('');
}

/** The text, written so that it is taken as it stands. */
export const escapePlaceholders = (text: string): string => text.replaceAll('{{', '{{{{');

/** The text, with each kept value that is not `known` written so that it is taken as it stands. */
export function escapeUnknown(
  text: string,
  known: ReadonlySet<string>,
  onUnknown?: (name: string) => void,
): string {
  const pieces = text.split(PLACEHOLDER_OR_ESCAPE).map((piece) => {
    const [placeholder] = placeholdersIn(piece);
    if (placeholder?.kind !== 'kept' || known.has(placeholder.name)) return piece;
    onUnknown?.(placeholder.name);
    return escapePlaceholders(piece);
  });
  return pieces.join('');
}

/** Version 1 has no escape, and takes what it does not know as text. This says the same in the present syntax. */
export function fromVersion1(text: string, knownNames: string[] = []): string {
  let [converted, from] = ['', 0];
  for (const { 0: whole, 1: name = '', index } of text.matchAll(PLACEHOLDER)) {
    if (['kept', 'user'].includes(parse(name).kind) && !knownNames.includes(name)) continue;
    converted += escapePlaceholders(text.slice(from, index)) + whole;
    from = index + whole.length;
  }
  return converted + escapePlaceholders(text.slice(from));
}

/** The names that the step keeps a value under. */
export function namesKeptBy(step: Step): string[] {
  if (step.action === 'request') return Object.keys(step.remember ?? {});
  return (step.action === 'remember' || step.action === 'mail') && step.name ? [step.name] : [];
}

/** `change` is given each string with the path to it. A script is code, and holds no placeholders. */
export function mapStrings(step: Step, change: (text: string, path: string[]) => unknown): Step {
  return step.action === 'evaluate' ? step : ({ ...mapStringsIn(step, change), action: step.action } as Step);
}

/** What is filled into a regular expression has to be escaped. */
export const isPatternPath = (path: string[]): boolean => path.join() === 'matches';

/** A string in JSON that is nothing but one kept value takes that value's type, so that a kept id is a number again. */
export function keptJsonName(text: string, path: string[]): string | undefined {
  const [only, ...others] = splitAtPlaceholders(text).filter((piece) => piece !== '');
  const isInJson = /^(sent,)?(json|response)(,|$)/.test(path.join());
  return isInJson && typeof only === 'object' && only.kind === 'kept' && others.length === 0
    ? only.name
    : undefined;
}

export function placeholdersIn(source: Step | string): Placeholder[] {
  if (typeof source === 'string')
    return splitAtPlaceholders(source).filter((piece) => typeof piece !== 'string');
  const found: Placeholder[] = [];
  mapStrings(source, (text) => found.push(...placeholdersIn(text)));
  return found;
}

export function adviceOnUnknown(name: string, keptNames: Iterable<string>): string {
  const known = ['unique', 'user', 'today', 'today+N', 'env.NAME', ...keptNames].map((each) => `{{${each}}}`);
  return `{{${name}}} is not a placeholder here. These are: ${known.join(', ')}. A remember, request or mail step makes another, and {{{{ gives a plain {{.`;
}
