import path from 'node:path';
import { z } from 'zod';
import { type NamedScore, type Score, scoreSchema } from '#shared/challenge';
import { readJsonFile, writeJsonFile } from '../../storage/json-file';
import { checkDigest, type FeatureEntry } from '../entries';

const storedSchema = z.object({
  version: z.literal(1),
  scores: z.array(scoreSchema.extend({ check: z.string() })),
});

/** The latest score of each feature's check against planted faults. */
export class ScoreStore {
  readonly #file: string;

  constructor(projectFolder: string) {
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
    return [...named, ...[stored.get(undefined) ?? []].flat()];
  }

  /** `isWhole` when every feature took part, so that the survivors which belong to none are known anew. */
  save(scores: Score[], entries: FeatureEntry[], isWhole: boolean): void {
    const checks = new Map(entries.map(({ key, saved }) => [key, checkDigest(saved?.check ?? {})]));
    const kept = this.#read().filter(
      ({ key }) => !scores.some((score) => score.key === key) && !(isWhole && key === undefined),
    );
    const added = scores.map((score) => ({ ...score, check: checks.get(score.key ?? '') ?? '' }));
    writeJsonFile(this.#file, { version: 1, scores: [...kept, ...added] });
  }

  #read(): z.infer<typeof storedSchema>['scores'] {
    return readJsonFile(this.#file, storedSchema)?.scores ?? [];
  }
}
