import path from 'node:path';
import { z } from 'zod';
import { suiteResultSchema } from '#shared/suite';
import { readJsonFile, writeJsonFile } from '../../storage/json-file';
import { SetupError } from '../../support/setup-error';

const MAX_BASELINES = 20;

const baselineSchema = z.object({
  tree: z.string(),
  /** Missing when the suite was not allowed to run. */
  result: suiteResultSchema.optional(),
  /** The accepted text of the scripts that the command names. */
  scripts: z.record(z.string(), z.string()),
  hasFailed: z.boolean().optional(),
});
/** How the suite stood before a piece of work. */
export type Baseline = z.infer<typeof baselineSchema>;

const storedSchema = z.object({
  version: z.literal(1),
  latest: suiteResultSchema.optional(),
  baselines: z.record(z.string(), baselineSchema),
});
type Stored = z.infer<typeof storedSchema>;

/** Keeps the baseline of work that is not judged yet, so that a stop or a crash does not excuse what it broke. */
export class SuiteStore {
  readonly #file: string;

  constructor(folder: string) {
    this.#file = path.join(folder, 'suite.json');
  }

  get latest(): Stored['latest'] {
    return this.#load().latest;
  }

  set latest(latest: Stored['latest']) {
    writeJsonFile(this.#file, { ...this.#load(), latest });
  }

  baselineOf(work: string): Baseline | undefined {
    return this.#load().baselines[work];
  }

  setBaseline(work: string, baseline: Baseline | undefined): void {
    const stored = this.#load();
    if (!baseline && !stored.baselines[work]) return;
    const others = Object.entries(stored.baselines).filter(([name]) => name !== work);
    const baselines = { ...Object.fromEntries(others.slice(-MAX_BASELINES)), [work]: baseline };
    writeJsonFile(this.#file, { ...stored, baselines });
  }

  #load(): Stored {
    const empty: Stored = { version: 1, baselines: {} };
    try {
      return readJsonFile(this.#file, storedSchema) ?? empty;
    } catch (error) {
      // A torn file costs only another run of the suite.
      if (error instanceof SetupError) return empty;
      throw error;
    }
  }
}
