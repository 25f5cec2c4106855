import fs from 'node:fs';

/** Copies an index, if there is one, and gives its bytes. */
export function copyIndex(from: string, to: string): Buffer | undefined {
  const stats = fs.statSync(from, { throwIfNoEntry: false });
  if (!stats) return undefined;
  const bytes = fs.readFileSync(from);
  fs.writeFileSync(to, bytes);
  // git reads again the files that are as new as the index. A later time would hide a change to one of them.
  const seconds = Math.floor(stats.mtimeMs / 1000);
  fs.utimesSync(to, seconds, seconds);
  return bytes;
}
