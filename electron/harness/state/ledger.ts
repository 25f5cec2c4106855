// What Relevo itself knows about a project's features. It lives in the data folder, out of the agent's reach.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { checkBodySchema, newFeatureSchema, repairSchema } from '#shared/features';
import { comparisonSchema } from '#shared/visual';
import { tryLock } from '../../memory/process-lock';
import { writeJsonFile } from '../../storage/json-file';
import { Emitter } from '../../support/emitter';
import { SetupError } from '../../support/setup-error';

const VERSION = 1;
const LOCK_RETRY_MS = 15;

const recordSchema = z.object({
  /** The latest replay of the saved check, whose digest is `check`, on the checkpoint `tree`. */
  latest: z
    .object({ passed: z.boolean(), flaky: z.boolean(), check: z.string(), tree: z.string() })
    .optional(),
  /** Empty when only the list told of the pass, as in a fresh clone. */
  lastPassed: z.object({ at: z.number().optional(), commit: z.string().optional() }).optional(),
  /** The last check tried that is not saved, since it has not passed and been accepted. */
  draft: checkBodySchema.optional(),
  /** Digests of the assertions that have been seen to fail. */
  failedAssertions: z.array(z.string()).default([]),
  /** The checkpoints before the work on the feature, and at its proof. */
  startTree: z.string().optional(),
  provenTree: z.string().optional(),
  /** The screenshots of the last replay that did not match a baseline. */
  pictures: z.array(comparisonSchema).optional(),
  /** Pictures that the user has rejected, which the reviewer may not accept again. */
  rejectedPictures: z.array(z.string()).optional(),
  attempts: z.int().default(0),
  parked: z.string().optional(),
  costUsd: z.number().default(0),
});
export type FeatureRecord = z.infer<typeof recordSchema>;

const stateSchema = z.object({
  version: z.literal(VERSION),
  features: z.record(z.string(), recordSchema).default({}),
  proposed: z.array(newFeatureSchema).default([]),
  repairs: z.array(repairSchema).default([]),
  /** The accepted text of each script that a command check names. */
  scripts: z.record(z.string(), z.string()).default({}),
  /** Relevo's latest writes to protected files, by which its other processes tell them from tampering. */
  writes: z.array(z.object({ path: z.string(), digest: z.string(), at: z.number() })).default([]),
  askedSecrets: z.array(z.string()).default([]),
  createdByRelevo: z.boolean().default(false),
  answeredCommandsOffer: z.boolean().default(false),
  warnedOfDataChanges: z.boolean().default(false),
});
export type LedgerState = z.infer<typeof stateSchema>;

export const newRecord = (): FeatureRecord => ({ failedAssertions: [], attempts: 0, costUsd: 0 });

export function recordIn(state: LedgerState, key: string): FeatureRecord {
  return (state.features[key] ??= newRecord());
}

export class Ledger {
  readonly changed = new Emitter();
  readonly file: string;
  #cache?: { stamp: string; state: LedgerState };

  constructor(folder: string) {
    this.file = path.join(folder, 'state.json');
  }

  get state(): Readonly<LedgerState> {
    const stamp = this.#stamp();
    if (this.#cache?.stamp !== stamp) this.#cache = { stamp, state: this.#load() };
    return this.#cache.state;
  }

  /** Reads, changes and writes under a lock that all of Relevo's processes share. A throw changes nothing. */
  async update<Value>(change: (state: LedgerState) => Value): Promise<Value> {
    let lock: Disposable | undefined;
    while (!(lock = tryLock(`${this.file}.lock`))) await sleep(LOCK_RETRY_MS);
    try {
      const state = this.#load();
      const value = change(state);
      writeJsonFile(this.file, state);
      this.#cache = { stamp: this.#stamp(), state };
      return value;
    } finally {
      lock[Symbol.dispose]();
      this.changed.emit();
    }
  }

  #stamp(): string {
    const stats = fs.statSync(this.file, { throwIfNoEntry: false });
    return `${stats?.ino}:${stats?.ctimeMs}:${stats?.size}`;
  }

  /** Proof can be had again from the project's own files, so a damaged ledger is kept aside and work goes on. */
  #load(): LedgerState {
    if (fs.existsSync(this.file)) {
      const stored = parseOrNothing(fs.readFileSync(this.file, 'utf8'));
      if (z.object({ version: z.number().gt(VERSION) }).safeParse(stored).success) {
        throw new SetupError(`${this.file} was written by a newer Relevo. Update Relevo to use it.`);
      }
      const { data } = stateSchema.safeParse(stored);
      if (data) return data;
      fs.renameSync(this.file, `${this.file}.damaged-${Date.now()}`);
    }
    return stateSchema.parse({ version: VERSION });
  }
}

function parseOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
