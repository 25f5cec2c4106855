import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import {
  type NamedScore,
  type PlantedFault,
  quoted,
  type Score,
  scoreSchema,
  tallyOf,
} from '#shared/challenge';
import { readJsonFile, writeJsonFile } from '../../storage/json-file';
import { checkDigest, type FeatureEntry } from '../entries';

const storedSchema = z.object({
  version: z.literal(1),
  scores: z.array(scoreSchema.extend({ check: z.string() })),
});

/** Later work moves lines, so a survivor is given at the nearest line that still reads the same. */
function atPresentLine(fault: PlantedFault, root: string): PlantedFault {
  const file = path.join(root, fault.file);
  const lines = fs.existsSync(file) ? fs.readFileSync(file, 'utf8').split('\n') : [];
  const [line = fault.line] = lines
    .flatMap((text, index) => (quoted(text) === fault.source ? index + 1 : []))
    .sort((a, b) => Math.abs(a - fault.line) - Math.abs(b - fault.line));
  return { ...fault, line };
}

/** The latest score of each feature's check against planted faults. */
export class ScoreStore {
  readonly #file: string;
  readonly #root: string;

  constructor(projectFolder: string, root: string) {
    this.#root = root;
    this.#file = path.join(projectFolder, 'proof', 'scores.json');
  }

  /** In the order of the list. A score says nothing of a check that has changed since, and is left out. */
  of(entries: FeatureEntry[]): NamedScore[] {
    const stored = new Map(this.#read().map((score) => [score.key, score]));
    const named = entries.flatMap(({ key, number, description, saved }) => {
      const score = stored.get(key);
      return saved && score?.check === checkDigest(saved.check)
        ? { ...score, feature: { number, description } }
        : [];
    });
    return [...named, ...[stored.get(undefined) ?? []].flat()].map((score) => ({
      ...score,
      survivors: score.survivors.map((fault) => atPresentLine(fault, this.#root)),
    }));
  }

  /** `isWhole` when every feature took part, so that the survivors which belong to none are known anew. */
  save(scores: Score[], entries: FeatureEntry[], isWhole: boolean): void {
    const checks = new Map(entries.map(({ key, saved }) => [key, checkDigest(saved?.check ?? {})]));
    const stored = this.#read();
    // A round that was cut short would otherwise hide what a longer one found.
    const saysLess = (score: Score & { check: string }): boolean =>
      Boolean(score.untried) &&
      stored.some(
        (old) =>
          old.key === score.key && old.check === score.check && tallyOf([old]).total > tallyOf([score]).total,
      );
    const added = scores
      .map((score) => ({ ...score, check: checks.get(score.key ?? '') ?? '' }))
      .filter((score) => !saysLess(score));
    const kept = stored.filter(
      ({ key }) => !added.some((score) => score.key === key) && !(isWhole && key === undefined),
    );
    writeJsonFile(this.#file, { version: 1, scores: [...kept, ...added] });
  }

  #read(): z.infer<typeof storedSchema>['scores'] {
    return readJsonFile(this.#file, storedSchema)?.scores ?? [];
  }
}
