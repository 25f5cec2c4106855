import { z } from 'zod';
import type { Tool } from './tool';

const fieldsOf = (schema: unknown): string[] =>
  schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];

/** Zod's own words say what is wrong. A model also needs to hear what would be right. */
function advice(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_type' && issue.input === undefined)
    return `Missing: expected ${issue.expected}`;
  if (issue.code !== 'unrecognized_keys') return undefined;
  return `Unknown: ${issue.keys.join(', ')}. The fields here are ${fieldsOf(issue.inst).join(', ')}`;
}

export function parseInput(tool: Pick<Tool, 'name' | 'input'>, input: Record<string, unknown>): unknown {
  const parsed = tool.input.safeParse(input, { error: advice });
  if (parsed.success) return parsed.data;
  const fields = fieldsOf(tool.input);
  const hasUnknownFields = fields.length > 0 && Object.keys(input).some((key) => !fields.includes(key));
  const contrast = hasUnknownFields
    ? ` It takes ${fields.join(', ')}; you sent ${Object.keys(input).join(', ')}.`
    : '';
  throw new Error(
    `The input of ${tool.name} is not valid.${contrast} Correct it and call again.\n${z.prettifyError(parsed.error)}`,
  );
}
