/** A copy of plain data in which `change` has replaced each string. It is also given the keys that lead there. */
export function mapStringsIn<Value>(value: Value, change: (text: string, path: string[]) => unknown): Value {
  function map(part: unknown, path: string[]): unknown {
    if (typeof part === 'string') return change(part, path);
    if (Array.isArray(part)) return part.map((item) => map(item, path));
    if (!(part instanceof Object)) return part;
    return Object.fromEntries(Object.entries(part).map(([name, each]) => [name, map(each, [...path, name])]));
  }
  return map(value, []) as Value;
}
