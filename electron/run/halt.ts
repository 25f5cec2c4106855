import type { Ending } from '#shared/long-run';

/** Ends the run from wherever it is. An open session stays open, and goes on at the resume. */
export class Halt extends Error {
  readonly ending: Ending;

  constructor(kind: Ending['kind'], text: string) {
    super(text);
    this.ending = { kind, text };
  }
}
