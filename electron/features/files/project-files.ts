import { isUtf8 } from 'node:buffer';
import path from 'node:path';
import {
  type AppSettings,
  type Check,
  CHECKS_FOLDER,
  checkSchema,
  type Feature,
  FEATURE_LIST_FILE,
  flowSchema,
  keyOf,
  projectFileSchema,
  RELEVO_FOLDER,
  type Wording,
} from '#shared/features';
import type { Step, StepVersion } from '#shared/steps';
import { parseJsonText } from '../../storage/json-file';
import { SetupError } from '../../support/setup-error';
import type { Identities } from '../state/identities';
import { parseFeatureList } from './feature-list';
import { digestOf, type Snapshot } from './snapshot';

export const SETTINGS_FILE = `${RELEVO_FOLDER}/project.json`;
export const FLOWS_FOLDER = `${RELEVO_FOLDER}/flows`;
const MAX_SLUG_LENGTH = 48;

export interface SavedCheck {
  path: string;
  check: Check;
  /** What the feature said when the check was accepted, where that is known. */
  acceptedFor?: Wording;
  /** The file still names the feature as it was called before, so only this machine can match the two. */
  hasOldName?: boolean;
}

export const flowPath = (name: string): string => `${FLOWS_FOLDER}/${name}.json`;

/** A renamed feature keeps its check's file, so the usual name may be taken. */
export function newCheckPath(feature: Feature, files: ProjectFiles): string {
  const words = feature.description.toLowerCase().match(/[a-z0-9]+/g) ?? ['check'];
  const slug = words.join('-').slice(0, MAX_SLUG_LENGTH);
  const stem = `${CHECKS_FOLDER}/${slug}-${digestOf(keyOf(feature)).slice(0, 6)}`;
  let file = `${stem}.json`;
  for (let count = 2; files.snapshot.has(file); count++) file = `${stem}-${count}.json`;
  return file;
}

export const toFileText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** The protected files at one moment. Each is parsed at its first use, and a fault names its file and line. */
export class ProjectFiles {
  snapshot: Snapshot;
  #unsavedSettings?: AppSettings;
  #features?: Feature[];
  #matched?: { keys: string[]; checks: Map<string, SavedCheck> };
  readonly #identities?: Identities;

  /** Without `identities`, each feature's key is its present name. */
  constructor(snapshot: Snapshot, identities?: Identities) {
    this.snapshot = snapshot;
    this.#identities = identities;
  }

  /** The same contents under newer timestamps. What has been parsed stays. */
  restamped(snapshot: Snapshot): this {
    this.snapshot = snapshot;
    return this;
  }

  get hasList(): boolean {
    return this.snapshot.has(FEATURE_LIST_FILE);
  }

  text(name: string): string | undefined {
    const bytes = this.snapshot.get(name)?.bytes;
    const text = bytes?.toString('utf8');
    if (!bytes || !text || isUtf8(bytes)) return text;
    const line = text.slice(0, text.indexOf('\uFFFD')).split('\n').length;
    throw new SetupError(`${name}:${line}: not UTF-8 text. Save the file as UTF-8.`);
  }

  get features(): Feature[] {
    return (this.#features ??= parseFeatureList(this.text(FEATURE_LIST_FILE) ?? '[]'));
  }

  /** The key of each feature, in order. */
  get keys(): readonly string[] {
    return (this.#matched ??= this.#match()).keys;
  }

  /** The same files, for a replay under settings that are not saved. */
  withSettings(settings: AppSettings): ProjectFiles {
    const files = new ProjectFiles(this.snapshot, this.#identities);
    files.#unsavedSettings = settings;
    return files;
  }

  get settings(): AppSettings {
    if (this.#unsavedSettings) return this.#unsavedSettings;
    const text = this.text(SETTINGS_FILE);
    if (text === undefined) return {};
    const { version: _version, ...settings } = parseJsonText(text, projectFileSchema, SETTINGS_FILE);
    return settings;
  }

  get flowNames(): string[] {
    return this.#jsonFilesIn(FLOWS_FOLDER).map((name) => path.posix.basename(name, '.json'));
  }

  savedFlow(name: string): { steps: Step[]; version: StepVersion } | undefined {
    const text = this.text(flowPath(name));
    return text === undefined ? undefined : parseJsonText(text, flowSchema, flowPath(name));
  }

  /** Each feature's check, by the feature's key. A check whose feature is gone is left alone. */
  get checks(): ReadonlyMap<string, SavedCheck> {
    return (this.#matched ??= this.#match()).checks;
  }

  /** Stray ones too. */
  get #allChecks(): SavedCheck[] {
    return this.#jsonFilesIn(CHECKS_FOLDER).map((name) => ({
      path: name,
      check: parseJsonText(this.text(name) ?? '', checkSchema, name),
    }));
  }

  get strayChecks(): string[] {
    const matched = new Set(this.checks.values().map((saved) => saved.path));
    return this.#jsonFilesIn(CHECKS_FOLDER).filter((name) => !matched.has(name));
  }

  #match(): { keys: string[]; checks: Map<string, SavedCheck> } {
    const [identities, all] = [this.#identities, this.#allChecks];
    const named = this.#checksByName(all);
    const listed = this.features.map((each) => ({ ...each, check: named.get(keyOf(each))?.path }));
    const keys = identities?.identify(listed, new Set(all.map((each) => each.path))) ?? listed.map(keyOf);
    const keyByName = identities?.lookUp() ?? keyOf;
    const matched = new Set(named.values());
    const strays = Map.groupBy(
      all.filter((each) => !matched.has(each)),
      ({ check }) => keyByName({ id: check.id, description: check.feature }),
    );
    const checks = new Map<string, SavedCheck>();
    const found = listed.map((feature, index) => {
      const key = keys[index] ?? '';
      const saved = named.get(keyOf(feature)) ?? strays.get(key)?.[0];
      const digest = digestOf(saved && this.snapshot.get(saved.path)?.bytes);
      return { ...feature, key, saved, check: saved?.path, digest };
    });
    identities?.remember(found);
    const formerly = identities?.formerWordings();
    for (const { key, saved, digest } of found) {
      if (!saved) continue;
      const acceptedFor = saved.check.accepted_for ?? formerly?.(key, digest);
      checks.set(key, { ...saved, acceptedFor, hasOldName: !matched.has(saved) });
    }
    return { keys, checks };
  }

  #checksByName(all: SavedCheck[]): Map<string, SavedCheck> {
    const keys = new Set(this.features.map(keyOf));
    const namesakes = Map.groupBy(this.features, ({ description }) => keyOf({ description }));
    const checks = new Map<string, SavedCheck>();
    for (const saved of all) {
      const { path: name, check } = saved;
      const ownKey = keyOf({ id: check.id, description: check.feature });
      const [namesake, another] = namesakes.get(keyOf({ description: check.feature })) ?? [];
      const key = keys.has(ownKey) ? ownKey : namesake && !another && keyOf(namesake);
      if (!key) continue;
      const rival = checks.get(key);
      if (rival) throw new SetupError(`${rival.path} and ${name} both check "${check.feature}". Keep one.`);
      checks.set(key, saved);
    }
    return checks;
  }

  /** Hidden files are an editor's or the system's. */
  #jsonFilesIn(folder: string): string[] {
    return [...this.snapshot.keys()]
      .filter((name) => path.posix.dirname(name) === folder && /\/[^./][^/]*\.json$/.test(name))
      .sort();
  }
}
