/** A blank line before an unindented line that is no list item, or the mark of a code fence. */
const BOUNDARY = /^ *(`{3,}|~{3,})|\n\n(?![\s>]|[-+*] |\d+[.)] |$)/gm;
const REFERENCE_DEFINITION = /^ {0,3}\[[^\]\n]+\]:/m;

/** Splits Markdown into parts that each read the same alone, so that a growing text is not parsed whole for each word. */
export function splitBlocks(text: string): string[] {
  if (REFERENCE_DEFINITION.test(text)) return [text];
  const starts = [0];
  let openFence: string | undefined;
  for (const { 0: mark, 1: fence, index } of text.matchAll(BOUNDARY)) {
    if (!fence && !openFence) starts.push(index + mark.length);
    else if (!openFence) openFence = fence;
    else if (fence?.startsWith(openFence)) openFence = undefined;
  }
  return starts.map((start, at) => text.slice(start, starts[at + 1]));
}
