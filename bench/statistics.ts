export function median(values: number[]) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]!;
}

export function report(name: string, value: number, unit: string) {
  console.log(`${name}: ${Number(value.toPrecision(3))} ${unit}`);
}
