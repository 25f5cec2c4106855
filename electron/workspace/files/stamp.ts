import fs from 'node:fs';

/** The coarsest file system in use keeps times to two seconds. */
const CLOCK_TICK_MS = 2000;

/** Text that changes when the file does. Until it `isSettled`, a second write could leave it the same. */
export function stampOf(file: string): { text: string; isSettled: boolean } | undefined {
  try {
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    if (!stats) return undefined;
    const text = `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
    return { text, isSettled: Date.now() - stats.ctimeMs > CLOCK_TICK_MS };
  } catch {
    return undefined;
  }
}
