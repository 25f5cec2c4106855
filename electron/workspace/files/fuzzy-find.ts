import path from 'node:path';

function holdsInOrder(text: string, letters: string): boolean {
  let at = -1;
  for (const letter of letters) {
    at = text.indexOf(letter, at + 1);
    if (at === -1) return false;
  }
  return true;
}

/** Lower is better; undefined is no match. */
function rank(file: string, query: string): number | undefined {
  if (!holdsInOrder(file, query)) return undefined;
  const name = path.posix.basename(file);
  if (name.startsWith(query) || file.startsWith(query)) return 0;
  if (name.includes(query)) return 1;
  if (file.includes(query)) return 2;
  return holdsInOrder(name, query) ? 3 : 4;
}

/** The files whose paths hold the query's letters in order, best first. */
export function fuzzyFind(files: string[], query: string, limit: number): string[] {
  const wanted = query.toLowerCase();
  const matches = files.flatMap((file) => {
    const fileRank = rank(file.toLowerCase(), wanted);
    return fileRank === undefined ? [] : [{ file, rank: fileRank }];
  });
  matches.sort((a, b) => a.rank - b.rank || a.file.length - b.file.length);
  return matches.slice(0, limit).map((match) => match.file);
}
