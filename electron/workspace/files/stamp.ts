import fs from 'node:fs';

/** File systems that keep fractions of a second follow the kernel's tick. The coarsest others keep two seconds. */
const CLOCK_TICK_MS = { fine: 50, coarse: 2000 };

export interface Stamp {
  text: string;
  /** Before this time, a second write could leave the text the same. */
  settlesAtMs: number;
}

/** Changes when the file does. With `fs.lstatSync`, it is a link's own stamp and not its target's. */
export function stampOf(file: string, stat = fs.statSync): Stamp | undefined {
  try {
    const stats = stat(file, { throwIfNoEntry: false });
    if (!stats) return undefined;
    const { ino, size, mtimeMs, ctimeMs } = stats;
    const tickMs = mtimeMs % 1000 === 0 ? CLOCK_TICK_MS.coarse : CLOCK_TICK_MS.fine;
    return { text: `${ino} ${size} ${mtimeMs} ${ctimeMs}`, settlesAtMs: ctimeMs + tickMs };
  } catch {
    return undefined;
  }
}
