// The only ways from a user's text into generated code.
import { splitAtPlaceholders } from '../checks/expand';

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

export const dayCode = (days: number): Expression => ({ code: `dayFromToday(${days})` });

function withPlaceholders(text: string): (string | Expression)[] {
  return splitAtPlaceholders(text).map((piece) => {
    if (typeof piece === 'string') return piece;
    if (piece.daysFromToday !== undefined) return dayCode(piece.daysFromToday);
    return { code: piece.secret ? secretCode(piece.secret) : 'app.unique' };
  });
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
export function options(fields: Record<string, string | number | boolean | undefined>): string {
  const given = Object.entries(fields).filter(([, code]) => code !== undefined);
  return given.length > 0 ? `{ ${given.map(([name, code]) => `${name}: ${code}`).join(', ')} }` : '';
}

export function call(callee: string, ...args: string[]): string {
  return `${callee}(${args.filter(Boolean).join(', ')})`;
}

export const list = (items: string[]): string => `[${items.join(', ')}]`;
