import type { FeatureEntry } from './entries';

/** Sessions that have not used a feature tool for this many others start from the list's order again. */
const MAX_SESSIONS = 16;

/** Keeps the numbers that a session has seen, while the user reorders or removes features. */
export class Numbering {
  readonly #sessions = new Map<string, Map<string, number>>();

  /** The entries, in priority order, under this session's numbers. New features take the next ones. */
  apply(sessionId: string, entries: FeatureEntry[]): FeatureEntry[] {
    const numbers = this.#sessions.get(sessionId) ?? new Map<string, number>();
    this.#sessions.delete(sessionId);
    this.#sessions.set(sessionId, numbers);
    for (const idle of [...this.#sessions.keys()].slice(0, -MAX_SESSIONS)) this.#sessions.delete(idle);
    return entries.map((entry) => {
      const number = numbers.get(entry.key) ?? numbers.size + 1;
      numbers.set(entry.key, number);
      return { ...entry, number };
    });
  }
}
