// Prints each figure, and hands it to the JSON file if one was asked for.
import fs from 'node:fs';

interface Target {
  atMost?: number;
  atLeast?: number;
}

export function median(values: number[]) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]!;
}

const rounded = (value: number) => (value >= 1000 ? Math.round(value) : Number(value.toPrecision(3)));

function record(line: string, figure: object, judged: number, { atMost, atLeast }: Target) {
  const hasTarget = atMost !== undefined || atLeast !== undefined;
  const isMet = judged <= (atMost ?? Infinity) && judged >= (atLeast ?? -Infinity);
  const bound = atMost === undefined ? `at least ${atLeast}` : `at most ${rounded(atMost)}`;
  console.log(hasTarget ? `${line} (target ${bound}: ${isMet ? 'met' : 'MISSED'})` : line);

  const file = process.env.BENCH_JSON;
  if (!file) return;
  const figures = JSON.parse(fs.readFileSync(file, 'utf8'));
  figures.push({ ...figure, ...(hasTarget && { atMost, atLeast, isMet }) });
  fs.writeFileSync(file, `${JSON.stringify(figures, null, 2)}\n`);
}

/** A figure of Relevo's alone. */
export function report(name: string, value: number, unit: string, target: Target = {}) {
  record(`${name}: ${rounded(value)} ${unit}`, { name, value, unit }, value, target);
}

/** Relevo's figure beside a peer's from the same run. The target is for their ratio. */
export function compare(
  name: string,
  { value, peer, peerValue, unit }: { value: number; peer: string; peerValue: number; unit: string },
  target: Target = {},
) {
  const ratio = value / peerValue;
  const line = `${name}: ${rounded(value)} ${unit}, ${peer} ${rounded(peerValue)} ${unit}, ratio ${rounded(ratio)}`;
  record(line, { name, value, unit, peer, peerValue, ratio }, ratio, target);
}
