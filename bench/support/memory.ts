import fs from 'node:fs';

function withDescendants(pid: string): string[] {
  const lists = fs
    .readdirSync(`/proc/${pid}/task`)
    .map((task) => fs.readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8'));
  return [pid, ...(lists.join(' ').match(/\d+/g) ?? []).flatMap(withDescendants)];
}

/** Of a process and all under it. Pages that they share are counted once. */
export function memoryMiB(pid: number) {
  const kiB = (each: string) =>
    Number(/^Pss:\s+(\d+)/m.exec(fs.readFileSync(`/proc/${each}/smaps_rollup`, 'utf8'))?.[1] ?? 0);
  return withDescendants(String(pid)).reduce((sum, each) => sum + kiB(each), 0) / 1024;
}
