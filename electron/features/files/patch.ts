import { createPatch } from 'diff';

/** A rewrite of a long file would otherwise take minutes to compare. */
const DIFF_LIMIT_MS = 300;

/** Both versions of a text, as a unified diff. */
export function patchOf(name: string, before = '', after = '', contextLines = 3): string {
  const options = { context: contextLines, timeout: DIFF_LIMIT_MS };
  return createPatch(name, before, after, undefined, undefined, options) ?? `${name} was rewritten.`;
}
