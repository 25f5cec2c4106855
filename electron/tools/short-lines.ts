const MAX_LINE_CHARS = 2000;
const CONTEXT_CHARS = 200;
/** The user approves what is added, so more of that is shown. */
const MAX_NEW_CHARS = 100_000;

function sharedLength(limit: number, isSame: (offset: number) => boolean): number {
  let length = 0;
  while (length < limit && isSame(length)) length++;
  return length;
}

const leftOut = (chars: number): string => (chars > 0 ? `[… ${chars} characters …]` : '');

/** Keeps what differs from `other`, and a little around it. With no other line, it keeps the start. */
function shortened(text: string, other: string | undefined, maxChars: number): string {
  const limit = other === undefined ? 0 : Math.min(text.length, other.length);
  const head = sharedLength(limit, (offset) => text[offset] === other?.[offset]);
  const tail = sharedLength(limit - head, (offset) => text.at(-1 - offset) === other?.at(-1 - offset));
  const from = Math.max(0, head - CONTEXT_CHARS);
  const to = Math.min(text.length, text.length - tail + CONTEXT_CHARS, from + maxChars);
  return leftOut(from) + text.slice(from, to).toWellFormed() + leftOut(text.length - to);
}

/** A patch to show, in which a very long line is cut down to where it changed. */
export function withShortLines(patch: string): string {
  return patch.replaceAll(/^(?:[-+\\][^\n]*\n)+|^ [^\n]*\n/gm, (block) => {
    if (block.length <= MAX_LINE_CHARS) return block;
    const lines = block.slice(0, -1).split('\n');
    const sides = Map.groupBy(lines.keys(), (index) => lines[index]?.[0]);
    const shown = lines.map((line, index) => {
      if (line.length <= MAX_LINE_CHARS) return line;
      const [sign = '', text] = [line[0], line.slice(1)];
      const opposite = sign === ' ' ? undefined : sides.get(sign === '+' ? '-' : '+');
      const other = lines[opposite?.[sides.get(sign)?.indexOf(index) ?? 0] ?? -1]?.slice(1);
      return sign + shortened(text, other, sign === '+' ? MAX_NEW_CHARS : MAX_LINE_CHARS);
    });
    return `${shown.join('\n')}\n`;
  });
}
