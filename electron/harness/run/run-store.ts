// A run's record. It is saved at every step, so that a new process can go on from wherever the last one ended.
import fs from 'node:fs';
import path from 'node:path';
import { writeFileSync } from 'atomically';
import { z } from 'zod';
import { FEATURE_STATUSES } from '#shared/features';
import {
  endingSchema,
  runRequestSchema,
  type RunView,
  sessionRecordSchema,
  totalCost,
} from '#shared/long-run';
import { tryLock } from '../../memory/process-lock';
import { readJsonFile, writeJsonFile } from '../../storage/json-file';
import { Emitter } from '../../support/emitter';

const judgementSchema = sessionRecordSchema.pick({ result: true, cause: true, endedAt: true }).extend({
  /** Keys of the features that lose an attempt. */
  failed: z.array(z.string()),
});
export type Judgement = z.infer<typeof judgementSchema>;

const openSessionSchema = sessionRecordSchema
  .pick({
    id: true,
    number: true,
    kind: true,
    title: true,
    startedAt: true,
    costUsd: true,
    caught: true,
    suspects: true,
    declined: true,
    sideBranch: true,
  })
  .extend({
    /** The features to prove, by key, with the attempts that each had lost before. */
    tasks: z.record(z.string(), z.int()),
    /** The status of each feature at the opening. Those that were failing are left out. */
    before: z.record(z.string(), z.enum(FEATURE_STATUSES)),
    steps: z.int(),
    /** The run's clock at the opening. */
    openedAtActiveMs: z.number().optional(),
    /** How often the model has been told that its task is unfinished, and that it broke something. */
    reminders: z.object({ unfinished: z.int(), broken: z.int() }),
    /** The model's last final reply. */
    reply: z.string(),
    /** How the last turn ended. Missing while one is under way. `cut_short` is for a limit of the whole run. */
    turn: z.object({ status: z.enum(['done', 'failed', 'cut_short']), text: z.string() }).optional(),
    /** Once this is set, only bookkeeping is left, every step of which can be done twice. */
    judgement: judgementSchema.optional(),
  });
export type OpenSession = z.infer<typeof openSessionSchema>;

const workSchema = z.object({
  /** The repository's record of the user's own uncommitted changes. */
  earlier: z.string(),
  /** The commit that the work began from. */
  good: z.string().optional(),
  /** The checkpoint of the files as Relevo left them when it paused. */
  leftAt: z.string().optional(),
});

const runSchema = runRequestSchema.extend({
  version: z.literal(1),
  startedAt: z.number(),
  activeMs: z.number(),
  passingAtStart: z.int(),
  needsInitializer: z.boolean(),
  branch: z.string().optional(),
  /** Where the run stood when its limits were set. */
  limitsSetAt: z.object({ costUsd: z.number(), activeMs: z.number(), sessions: z.int() }),
  sessions: z.array(sessionRecordSchema),
  open: openSessionSchema.optional(),
  /** Work that is in the files and in no commit yet. */
  work: workSchema.optional(),
  ending: endingSchema.optional(),
});
export type Run = z.infer<typeof runSchema>;

export function spentBy({ sessions, open }: Run): number {
  return totalCost(sessions) + (open?.costUsd ?? 0);
}

export function usedOfLimits(run: Run): RunView['used'] {
  const { costUsd, activeMs, sessions } = run.limitsSetAt;
  return {
    costUsd: spentBy(run) - costUsd,
    activeMs: run.activeMs - activeMs,
    sessions: run.sessions.length - sessions,
  };
}

export class RunStore {
  readonly changed = new Emitter();
  readonly file: string;
  readonly #noteFile: string;

  constructor(projectFolder: string) {
    this.file = path.join(projectFolder, 'run', 'run.json');
    this.#noteFile = path.join(projectFolder, 'run', 'note.txt');
  }

  load(): Run | undefined {
    return readJsonFile(this.file, runSchema);
  }

  /** Only for the holder of the lock. */
  save(run: Run): void {
    writeJsonFile(this.file, run);
    this.changed.emit();
  }

  tryLock(): Disposable | undefined {
    return tryLock(`${this.file}.lock`);
  }

  /** It has a file of its own, so that the window can leave one for a run that a terminal drives. */
  get note(): string {
    return fs.existsSync(this.#noteFile) ? fs.readFileSync(this.#noteFile, 'utf8') : '';
  }

  set note(text: string) {
    writeFileSync(this.#noteFile, text.trim());
    this.changed.emit();
  }
}
