import type { ToolCall, ToolResult } from '#shared/events';

/** A call is refused once it, or the pair that it alternates with, has come round this often unchanged. */
const ROUNDS_ALLOWED = 3;
const REMEMBERED_CALLS = 2 * ROUNDS_ALLOWED;

interface Visit {
  call: string;
  outcome: string;
}

const keyOf = ({ name, input }: ToolCall): string => `${name} ${JSON.stringify(input)}`;

/** Notices identical or alternating calls that make no progress. */
export class LoopGuard {
  /** How often the latest call has come with nothing changing, refusals included. */
  repeats = 0;
  #visits: Visit[] = [];

  /** Why this call must not run again, if it must not. */
  objection(call: ToolCall): string | undefined {
    const key = keyOf(call);
    const isRepeat = this.#cycles(1) && this.#visits.at(-1)?.call === key;
    const isAlternation = this.#cycles(2) && this.#visits.slice(-2).some((visit) => visit.call === key);
    if (!isRepeat && !isAlternation) return undefined;
    this.repeats = Math.max(this.repeats, ROUNDS_ALLOWED) + 1;
    return (
      `You are in a loop: this call has given the same result ${ROUNDS_ALLOWED} times, so it was not run again. ` +
      'Change something first, take another approach, or say what blocks you.'
    );
  }

  note(call: ToolCall, { text, files, pictures }: ToolResult): void {
    // A repeated read gives a pointer in place of the text, so the file's hash stands for the outcome.
    const outcome = JSON.stringify([files?.length ? files.map(({ hash }) => hash) : text, pictures]);
    this.#visits = [...this.#visits, { call: keyOf(call), outcome }].slice(-REMEMBERED_CALLS);
    this.repeats = 0;
  }

  #cycles(period: number): boolean {
    const recent = this.#visits.slice(-period * ROUNDS_ALLOWED);
    const isSame = (a: Visit, b?: Visit): boolean => a.call === b?.call && a.outcome === b.outcome;
    return (
      recent.length === period * ROUNDS_ALLOWED &&
      recent.every((visit, index) => isSame(visit, recent[index % period]))
    );
  }
}
