// A feature's key is the name under which Relevo first met it, and stays through every later change of name.
import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { type Feature, featureSchema, keyOf, type Wording, wordingSchema } from '#shared/features';
import { readJsonFile, writeJsonFile } from '../../storage/json-file';
import { SetupError } from '../../support/setup-error';
import { type Listed, renamesBetween, wordingOf } from '../wording';

const storedSchema = z.object({
  version: z.literal(1),
  /** Keys by name, where the two differ. Former names stay, since a lane or another branch may still use them. */
  keys: z.record(z.string(), z.string()),
  /** The list in the user's folder, as it was last read. */
  listed: z.array(
    wordingSchema.extend({
      id: featureSchema.shape.id,
      key: z.string(),
      check: z.string().optional(),
      /** Of the check's file. */
      digest: z.string(),
      /** What the feature said when that file was first read, if it has changed since. */
      formerly: wordingSchema.optional(),
    }),
  ),
});
type Stored = z.infer<typeof storedSchema>;

type Loaded = { stored: Stored; byKey: Map<string, Stored['listed'][number]> };
type Named = Pick<Feature, 'id' | 'description'>;
const NOTHING: Stored = { version: 1, keys: {}, listed: [] };

/** One project's names and keys, which all its checkouts share. Only the user's own folder is watched for renames. */
export class Identities {
  readonly #file: string;
  readonly #isCopy: boolean;
  #cache?: Loaded & { stamp: string };

  constructor(folder: string, projectFolder?: string) {
    this.#file = path.join(projectFolder ?? folder, 'identities.json');
    this.#isCopy = projectFolder !== undefined;
  }

  /** For a list that is not the one in the user's folder, such as a commit's. */
  forCopy(): Identities {
    const folder = path.dirname(this.#file);
    return new Identities(folder, folder);
  }

  /** Gives a function that finds the key of a feature by any name that it has had. */
  lookUp(): (feature: Named) => string {
    const { keys } = this.#read().stored;
    return (feature) => keys[keyOf(feature)] ?? keyOf(feature);
  }

  /** Gives a function that finds what a feature said when Relevo first read its check, if that differs from now. */
  formerWordings(): (key: string, digest: string) => Wording | undefined {
    const { byKey } = this.#read();
    return (key, digest) => (byKey.get(key)?.digest === digest ? byKey.get(key)?.formerly : undefined);
  }

  /** The key of each feature, in order. `checkFiles` are the paths of all the checks, stray ones too. */
  identify(features: Listed[], checkFiles: ReadonlySet<string>): string[] {
    const { stored, byKey } = this.#read();
    const known = this.#isCopy ? [] : stored.listed;
    const renames = renamesBetween(
      known.map((old) => ({ ...old, isRemoved: old.check !== undefined && !checkFiles.has(old.check) })),
      features,
    );
    const [lookUp, held] = [this.lookUp(), new Map(stored.listed.map((old) => [keyOf(old), old.key]))];
    const taken = new Set(features.flatMap((feature) => held.get(keyOf(feature)) ?? []));
    const keys = features.map((feature) => {
      const name = keyOf(feature);
      // A new feature may bear the name that another has left behind.
      let key =
        held.get(name) ??
        [stored.keys[name], renames.get(feature)?.key, lookUp(feature)].find(
          (each) => each && !taken.has(each),
        );
      for (let count = 2; key === undefined; count++)
        if (!taken.has(`${name} #${count}`) && !byKey.has(`${name} #${count}`)) key = `${name} #${count}`;
      taken.add(key);
      return key;
    });
    if (!this.#isCopy) this.#name(features.map((feature, index) => [feature, keys[index] ?? '']));
    return keys;
  }

  /** Keeps the user's list, against which the next one is compared. An empty one is most likely halfway through an edit. */
  remember(features: (Listed & { key: string; digest: string })[]): void {
    if (this.#isCopy || features.length === 0) return;
    const { stored, byKey } = this.#read();
    const listed = features.map(({ key, id, description, steps, check, digest }) => {
      const old = check !== undefined && byKey.get(key)?.digest === digest ? byKey.get(key) : undefined;
      const first = old && (old.formerly ?? wordingOf(old));
      const formerly = isDeepStrictEqual(first, { description, steps }) ? undefined : first;
      return { description, steps, id, key, check, digest, formerly };
    });
    if (JSON.stringify(listed) !== JSON.stringify(stored.listed)) this.#write({ ...stored, listed });
  }

  /** For a rename that is certain, before the list is written. */
  rename(key: string, renamed: Named): void {
    this.#name([[renamed, key]]);
  }

  /** For a removal that is certain, so that the next new feature is not taken for this one. */
  forget(key: string): void {
    const { stored } = this.#read();
    this.#write({ ...stored, listed: stored.listed.filter((each) => each.key !== key) });
  }

  /** For two versions of the list that the user's folder may never have held, as when it is on another branch. */
  followRenames(before: Feature[], after: Feature[]): void {
    const { stored } = this.#read();
    const known = new Set([...stored.listed.map(keyOf), ...Object.keys(stored.keys)]);
    const lookUp = this.lookUp();
    const news = [...renamesBetween(before, after)].filter(([now]) => !known.has(keyOf(now)));
    this.#name(news.map(([now, old]) => [now, lookUp(old)]));
  }

  #name(features: [feature: Named, key: string][]): void {
    const [{ stored }, lookUp] = [this.#read(), this.lookUp()];
    const news = features.filter(([feature, key]) => lookUp(feature) !== key);
    const keys = Object.fromEntries(news.map(([feature, key]) => [keyOf(feature), key]));
    if (news.length > 0) this.#write({ ...stored, keys: { ...stored.keys, ...keys } });
  }

  #read(): Loaded {
    const stamp = this.#stamp();
    return this.#cache?.stamp === stamp ? this.#cache : this.#keep(stamp, this.#load());
  }

  #load(): Stored {
    try {
      return readJsonFile(this.#file, storedSchema) ?? NOTHING;
    } catch (error) {
      // Without it, each feature goes by its present name, and a replay proves it again.
      if (error instanceof SetupError) return NOTHING;
      throw error;
    }
  }

  #write(stored: Stored): void {
    writeJsonFile(this.#file, stored);
    this.#keep(this.#stamp(), stored);
  }

  #keep(stamp: string, stored: Stored): Loaded {
    this.#cache = { stamp, stored, byKey: new Map(stored.listed.map((each) => [each.key, each])) };
    return this.#cache;
  }

  #stamp(): string {
    const stats = fs.statSync(this.#file, { throwIfNoEntry: false });
    return `${stats?.ino}:${stats?.ctimeMs}:${stats?.size}`;
  }
}
