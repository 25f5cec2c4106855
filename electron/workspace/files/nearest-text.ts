import { numberedLine } from './page';

const MAX_COMPARED_LINES = 20;
const MAX_SHOWN_LINES = 30;
const MAX_LINE_CHARS = 400;
const MIN_LIKENESS = 0.3;

function squeeze(text: string): string {
  return text.replaceAll(/\s+/g, '');
}

function trigrams(line: string): Set<string> {
  const text = ` ${squeeze(line.slice(0, MAX_LINE_CHARS)).toLowerCase()} `;
  const found = new Set<string>();
  for (let at = 0; at + 3 <= text.length; at++) found.add(text.slice(at, at + 3));
  return found;
}

/** The index of the line where `wanted` fits best, if it fits anywhere. */
function nearestStart(lines: string[], wanted: string[]): number | undefined {
  const wantedGrams = wanted.slice(0, MAX_COMPARED_LINES).map(trigrams);
  const scores = new Float64Array(lines.length);
  lines.forEach((line, index) => {
    const grams = trigrams(line);
    wantedGrams.slice(0, index + 1).forEach((other, distance) => {
      const shared = grams.intersection(other).size;
      // Of two lines that share as much, the one with less besides is nearer.
      if (shared > 0)
        scores[index - distance] = (scores[index - distance] ?? 0) + shared + shared / grams.size;
    });
  });
  const best = scores.reduce((a, b) => Math.max(a, b), 0);
  const possible = wantedGrams.reduce((sum, grams) => sum + grams.size, 0);
  return best > possible * MIN_LIKENESS ? scores.indexOf(best) : undefined;
}

function likelyCause(text: string, oldText: string): string {
  if (oldText.includes('\uFFFD'))
    return ' \uFFFD stands for bytes that are not UTF-8: edit the text on either side of it.';
  if (squeeze(text).includes(squeeze(oldText))) return ' It differs from the file only in whitespace.';
  return /^\d+\t/.test(oldText) ? ' Leave out the line numbers that read_file adds.' : '';
}

/** Says why `oldText` was not found, and shows the part of the file that is most like it. */
export function explainMiss(text: string, oldText: string): string {
  const opening = `old_text was not found.${likelyCause(text, oldText)}`;
  const lines = text.split('\n');
  const wanted = oldText.replace(/^\n+|\n+$/g, '').split('\n');
  const start = nearestStart(lines, wanted);
  if (start === undefined) return `${opening} Nothing in the file is like it: read the file again.`;
  const shown = lines
    .slice(start, start + Math.min(wanted.length, MAX_SHOWN_LINES))
    .map((line, index) => numberedLine(start + index + 1, line.slice(0, MAX_LINE_CHARS).toWellFormed()));
  return `${opening} Copy it exactly from the nearest text:\n${shown.join('\n')}`;
}
