// The only ways from a user's text into generated code.
import { isPatternPath, keptJsonName, type Placeholder, splitAtPlaceholders } from '#shared/placeholders';

const NAMED_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\\': '\\\\' };
const PORT_VARIABLE = /\$\{?(PORT(?:_2)?)\b\}?/;

/** Characters that would end the line, or that a reader could not see, are spelled out. */
function escaped(text: string): string {
  return text.replaceAll(
    /[\\\p{C}\p{Zl}\p{Zp}]/gu,
    (char) => NAMED_ESCAPES[char] ?? `\\u{${char.codePointAt(0)?.toString(16)}}`,
  );
}

export const literal = (text: string): string => `'${escaped(text).replaceAll("'", "\\'")}'`;

/** A piece of a string that is worked out when the test runs. */
export interface Expression {
  code: string;
}

export function joined(pieces: (string | Expression)[]): string {
  const kept = pieces.filter((piece) => piece !== '');
  if (kept.every((piece) => typeof piece === 'string')) return literal(kept.join(''));
  const [first] = kept;
  if (kept.length === 1 && typeof first === 'object') return first.code;
  // A `$` that ends one piece could meet the `{` that begins the next.
  const inTemplate = (text: string): string => escaped(text).replaceAll(/`|\$(?=\{|$)/g, '\\$&');
  return `\`${kept.map((piece) => (typeof piece === 'string' ? inTemplate(piece) : `\${${piece.code}}`)).join('')}\``;
}

export const secretCode = (name: string): string => `secret(${literal(name)})`;

function placeholderCode(placeholder: Placeholder): string {
  if (placeholder.kind === 'today') return `app.day(${placeholder.days})`;
  if (placeholder.kind === 'secret') return secretCode(placeholder.name);
  return placeholder.kind === 'kept' ? `app.kept(${literal(placeholder.name)})` : `app.${placeholder.kind}`;
}

function withPlaceholders(text: string, wrap = (code: string): string => code): (string | Expression)[] {
  return splitAtPlaceholders(text).map((piece) =>
    typeof piece === 'string' ? piece : { code: wrap(placeholderCode(piece)) },
  );
}

/** A string of a step, with its placeholders filled in when the test runs. */
export const filled = (text: string): string => joined(withPlaceholders(text));

/** An address may also name the app's ports. */
export function filledAddress(url: string): string {
  const pieces = url.trim().split(PORT_VARIABLE);
  return joined(
    pieces.flatMap((piece, index) =>
      index % 2 ? { code: `process.env.${piece}` } : withPlaceholders(piece),
    ),
  );
}

/** An object literal of the fields that have a value, which is code already. Empty when none has. */
export function options(codes: Record<string, string | number | boolean | undefined>): string {
  const given = Object.entries(codes).filter(([, code]) => code !== undefined);
  return given.length > 0 ? `{ ${given.map(([name, code]) => `${name}: ${code}`).join(', ')} }` : '';
}

export function call(callee: string, ...args: string[]): string {
  return `${callee}(${args.filter(Boolean).join(', ')})`;
}

export const list = (items: string[]): string => `[${items.join(', ')}]`;

function valueCode(value: unknown, path: string[]): string {
  if (typeof value === 'string') {
    const kept = keptJsonName(value, path);
    if (kept !== undefined) return `app.keptJson(${literal(kept)})`;
    return isPatternPath(path)
      ? joined(withPlaceholders(value, (code) => `escapeForPattern(${code})`))
      : filled(value);
  }
  if (Array.isArray(value)) return list(value.map((item) => valueCode(item, path)));
  return value instanceof Object ? options(fields(value, path)) || '{}' : JSON.stringify(value);
}

/** The fields of a step, each as code with its placeholders filled in when the test runs. */
export function fields(values: object, path: string[] = []): Record<string, string | undefined> {
  const given = Object.entries(values).filter(([, value]) => value !== undefined);
  const keyOf = (name: string): string => (/^[a-z]\w*$/i.test(name) ? name : `[${literal(name)}]`);
  return Object.fromEntries(given.map(([name, value]) => [keyOf(name), valueCode(value, [...path, name])]));
}
