import { decodeText } from './content';

export interface Page {
  text: string;
  /** The first and last line shown. */
  lines: [number, number];
  totalLines: number;
  /** The page is one line, of which only the start fits. */
  isCut: boolean;
}

const NEWLINE = 0x0a;
const MAX_BYTES_PER_CHAR = 4;

export function numberedLine(number: number, text: string): string {
  return `${number}\t${text}`;
}

/** As many numbered lines from `offset` as `limit` and `maxChars` allow. Only those are decoded. */
export function pageOf(bytes: Buffer, offset: number, limit: number, maxChars: number): Page {
  const shown: string[] = [];
  let charsLeft = maxChars;
  let isCut = false;
  let totalLines = 0;
  for (let start = 0; start < bytes.length;) {
    const newline = bytes.indexOf(NEWLINE, start);
    const end = newline === -1 ? bytes.length : newline;
    totalLines++;
    if (totalLines >= offset && shown.length < limit && charsLeft > 0) {
      const text = decodeText(bytes.subarray(start, Math.min(end, start + maxChars * MAX_BYTES_PER_CHAR)));
      const line = numberedLine(totalLines, text.replace(/\r$/, ''));
      charsLeft -= line.length + 1;
      isCut = charsLeft < 0 && shown.length === 0;
      if (isCut) shown.push(line.slice(0, maxChars).toWellFormed());
      else if (charsLeft >= 0) shown.push(line);
    }
    start = end + 1;
  }
  return { text: shown.join('\n'), lines: [offset, offset + shown.length - 1], totalLines, isCut };
}
