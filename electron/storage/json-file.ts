import fs from 'node:fs';
import path from 'node:path';
import { writeFileSync } from 'atomically';
import { findNodeAtLocation, parse, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import type { z } from 'zod';
import { SetupError } from '../support/setup-error';

const MAX_QUOTED_CHARACTERS = 20;
const AS_PEOPLE_SAVE_IT = { allowTrailingComma: true };

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

/** Parses JSON that a person may have edited. A fault is named with `name` and its line. */
export function parseJsonText<Value>(source: string, schema: z.ZodType<Value>, name: string): Value {
  // A space in place of the byte order mark keeps every offset as it is.
  const text = source.replace(/^\uFEFF/, ' ');
  const faults: ParseError[] = [];
  const value: unknown = parse(text, faults, AS_PEOPLE_SAVE_IT);
  const [fault] = faults;
  if (fault) {
    const cause = printParseErrorCode(fault.error).replaceAll(/\B[A-Z]/g, ' $&');
    const found = text.slice(fault.offset, fault.offset + Math.min(fault.length, MAX_QUOTED_CHARACTERS));
    const detail = text.trim() ? `${cause.toLowerCase()}${found && ` at ${found}`}` : 'the file is empty';
    throw new SetupError(`${name}:${lineAt(text, fault.offset)}: not valid JSON (${detail}).`);
  }

  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const place = (issue?.path ?? []).filter((key) => typeof key !== 'symbol');
  const tree = parseTree(text, [], AS_PEOPLE_SAVE_IT);
  const node = tree && (findNodeAtLocation(tree, place) ?? findNodeAtLocation(tree, place.slice(0, -1)));
  const field = place.findLast((key) => typeof key === 'string');
  const cause = field ? `"${field}": ${issue?.message}` : issue?.message;
  throw new SetupError(`${name}:${lineAt(text, node?.offset ?? 0)}: ${cause}`);
}

/** Undefined when there is no such file. */
export function readJsonFile<Value>(file: string, schema: z.ZodType<Value>, name = file): Value | undefined {
  return fs.existsSync(file) ? parseJsonText(fs.readFileSync(file, 'utf8'), schema, name) : undefined;
}

export function writeJsonFile(
  file: string,
  value: unknown,
  options: { mode?: number; fsync?: boolean } = {},
): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, `${JSON.stringify(value, null, 2)}\n`, options);
}
