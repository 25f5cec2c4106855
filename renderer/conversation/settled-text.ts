/**
 * Splits streaming Markdown at its last blank line outside a code fence. The first part then changes
 * once a paragraph, and only the short second part is parsed again for each new word.
 */
export function splitSettled(text: string): [settled: string, growing: string] {
  let settledLength = 0;
  let isInFence = false;
  for (const { 0: mark, index } of text.matchAll(/^ *(?:```|~~~)|\n\n(?=\S)/gm)) {
    if (mark !== '\n\n') isInFence = !isInFence;
    else if (!isInFence) settledLength = index + mark.length;
  }
  return [text.slice(0, settledLength), text.slice(settledLength)];
}
