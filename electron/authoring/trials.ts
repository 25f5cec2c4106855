import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { z } from 'zod';
import { describeStep } from '#shared/describe-step';
import {
  type AppSettings,
  CHECK_VERSION,
  type CheckBody,
  featureSchema,
  type Finding,
  type Verdict,
} from '#shared/features';
import type { AppHost } from '../app/app-host';
import type { Trees } from '../app/trees';
import type { CheckRunner, RunOptions } from '../checks/check-runner';
import type { Probes } from '../checks/probes/probes';
import type { Prover } from '../checks/prover';
import type { Replayer } from '../checks/replayer';
import { refuseUnfitCheck } from '../checks/rules';
import type { Scene, Stage } from '../checks/stage';
import type { Baselines } from '../features/baselines/baselines';
import { type FeatureBook, withAdded } from '../features/feature-book';
import { newCheckPath, toFileText } from '../features/files/project-files';
import type { ProtectedFiles } from '../features/files/protected-files';
import { editSettings, withSettings } from '../features/files/settings-text';
import type { Beginning } from '../features/state/phase';
import { readJsonFile, writeJsonFile } from '../storage/json-file';

interface Parts {
  folder: string;
  stage: Stage;
  host: AppHost;
  runner: CheckRunner;
  prover: Prover;
  replayer: Replayer;
  book: FeatureBook;
  baselines: Baselines;
  files: ProtectedFiles;
  trees: Trees;
  probes: Probes;
}

/** A feature and its check, neither of which is in the project. */
export interface Candidate {
  description: string;
  category?: string;
  check: CheckBody;
  /** What the check needs that the project's settings do not say. */
  settings: AppSettings;
}

export interface Trial extends Candidate {
  verdict: Verdict;
  scene: Scene;
  findings?: Finding[];
}

const storedSchema = z.object({ version: z.literal(1), trial: z.custom<Trial>() });

/** Replays checks that belong to no feature. The project is written only by `keep`. */
export class Trials {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Throws for a check that could prove nothing. With `twice`, it must pass again on the data that it left.
   * `work` is how things stood before the work that it is to prove. */
  async replay(
    candidate: Candidate,
    {
      twice,
      work,
      ...use
    }: Pick<RunOptions, 'signal' | 'allowsOutside'> & { twice?: boolean; work?: Beginning },
  ): Promise<Trial> {
    const { stage, runner, host, files, probes, trees } = this.#parts;
    const { description } = candidate;
    const check = { ...candidate.check, version: CHECK_VERSION } as const;
    const { settings } = editSettings(files.read(), candidate.settings);
    refuseUnfitCheck(check, featureSchema.parse({ description }), settings);
    const trial = await stage.use({ signal: use.signal, replays: true, settings }, async (scene, signal) => {
      const options = { ...use, signal, files: files.read(), server: host.main, frames: true };
      await runner.refuseIfVacuous(check, options);
      let verdict = await runner.run(check, options);
      if (twice && !verdict.failure) {
        const { failure, ...again } = await runner.run(check, options);
        const lead =
          'It passed once, and failed on the data that it had left. Make its data with {{unique}}.';
        if (failure) verdict = { ...again, failure: { ...failure, message: `${lead}\n${failure.message}` } };
      }
      return { ...candidate, scene, verdict: { ...verdict, commit: scene.commit } };
    });
    if (trial.verdict.failure) return trial;
    const start = await work?.tree;
    // With no work done, the agent is showing what was there already.
    const before = start && !(await trees.holdSameApp(start, trial.scene.tree)) ? start : undefined;
    const { failed, findings } = await probes.examine(
      { check, description, files: files.read().withSettings(settings), before, sinceMs: work?.atMs },
      use,
    );
    return {
      ...trial,
      verdict: failed ?? trial.verdict,
      findings: findings.length > 0 ? findings : undefined,
    };
  }

  /** Stores a trial in Relevo's own data, for the user to keep on any later day. Gives its id. */
  hold(trial: Trial): string {
    const id = randomUUID();
    writeJsonFile(this.#fileOf(id), { version: 1, trial });
    return id;
  }

  held(id: string): Trial {
    const stored = readJsonFile(this.#fileOf(id), storedSchema);
    if (!stored) throw new Error('This proof is no longer stored. Ask the agent to prove it again.');
    return stored.trial;
  }

  /**
   * Writes the feature, its check and its settings, and gives its key. On code that has changed since, the check is
   * replayed. `trustsVerdict` is for a trial that has only just ended, whose app may have written files of its own.
   */
  async keep(trial: Trial, signal: AbortSignal, { trustsVerdict = false } = {}): Promise<string> {
    const { files, book, prover, replayer, trees, baselines } = this.#parts;
    const { description, category = 'functional', check, scene, verdict } = trial;
    const steps = check.steps?.filter(({ action }) => action !== 'snapshot').map(describeStep);
    const feature = { category, description, steps: steps ?? [`Run ${check.command}`] };
    const isCurrent = trustsVerdict || (await trees.holdSameApp(scene.tree, await trees.current()));
    baselines.refuseTakenNames(check);
    await files.edit((current) => {
      // What the user has set since then stays.
      const missing = Object.entries(trial.settings).filter(
        ([name]) => !Object.hasOwn(current.settings, name),
      );
      const saved = toFileText({
        version: CHECK_VERSION,
        feature: description,
        author: 'agent',
        ...check,
        findings: trial.findings,
      });
      return new Map([
        ...withSettings(current, Object.fromEntries(missing)),
        [newCheckPath(featureSchema.parse(feature), current), saved],
        ...withAdded(current, [feature]),
      ]);
    });
    const entry = book.byName(feature);
    if (isCurrent)
      await prover.keep({ entry, check: entry.saved?.check ?? check, isSaved: true, scene, verdict });
    else await replayer.replayAll({ entries: [entry], signal });
    return entry.key;
  }

  #fileOf(id: string): string {
    return path.join(this.#parts.folder, `${z.uuid().parse(id)}.json`);
  }
}
