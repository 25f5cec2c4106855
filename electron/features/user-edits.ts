import { FEATURE_LIST_FILE, type Feature, keyOf, type NewFeature } from '#shared/features';
import { indexOfKey } from './entries';
import { type BookParts, refuseDuplicates, withAdded } from './feature-book';
import type { DisplacedStore } from './files/displaced-store';
import { moveFeature, removeFeature, setFields } from './files/feature-list';
import { type ProjectFiles, toFileText } from './files/project-files';
import type { Writes } from './files/protected-files';
import { scriptsNamedBy } from './scripts';
import { verdictsOf } from './state/ledger';

const listText = (files: ProjectFiles): string => files.text(FEATURE_LIST_FILE) ?? '';

/** What the user may do to the list, and the agent may not. */
export class UserEdits {
  readonly #parts: BookParts & { root: string; displaced: DisplacedStore };

  constructor(parts: BookParts & { root: string; displaced: DisplacedStore }) {
    this.#parts = parts;
  }

  /** A new description takes the feature's check and history along. Gives the feature's key from now on. */
  async edit(key: string, fields: NewFeature & Pick<Feature, 'browser'>): Promise<string> {
    let newKey = key;
    await this.#parts.files.edit((files, state) => {
      const index = indexOfKey(files, key);
      const old = files.features[index];
      const differs = ([name, value]: [string, unknown]): boolean =>
        JSON.stringify(value) !== JSON.stringify(old?.[name as keyof Feature]);
      const changes: Partial<Feature> = Object.fromEntries(Object.entries(fields).filter(differs));
      const writes: Writes = new Map([
        [FEATURE_LIST_FILE, setFields(listText(files), new Map([[index, changes]]))],
      ]);
      if (changes.description === undefined) return writes;

      refuseDuplicates(files.features.toSpliced(index, 1), [fields]);
      const saved = files.checks.get(key);
      if (saved) writes.set(saved.path, toFileText({ ...saved.check, feature: fields.description }));
      newKey = keyOf({ id: old?.id, description: fields.description });
      const { [key]: record, ...others } = state.features;
      state.features = record ? { ...others, [newKey]: record } : others;
      this.#parts.evidence.rename(key, newKey);
      return writes;
    });
    return newKey;
  }

  /** `to` is the feature's new index. */
  move(key: string, to: number): Promise<void> {
    return this.#parts.files.edit(
      (files) => new Map([[FEATURE_LIST_FILE, moveFeature(listText(files), indexOfKey(files, key), to)]]),
    );
  }

  remove(key: string): Promise<void> {
    return this.#dropProof(key, removeFeature);
  }

  /** For a feature that does not work, whatever its check or the list says. It has to be proven anew. */
  reopen(key: string): Promise<void> {
    return this.#dropProof(key, (text, index) => setFields(text, new Map([[index, { passes: false }]])));
  }

  /** Settles features that the agent proposed, named by their descriptions. */
  answerProposals(descriptions: string[], accept: boolean): Promise<void> {
    return this.#parts.files.edit((files, state) => {
      const { true: answered = [], false: open = [] } = Object.groupBy(state.proposed, ({ description }) =>
        String(descriptions.includes(description)),
      );
      state.proposed = open;
      return accept && answered.length > 0 ? withAdded(files, answered) : undefined;
    });
  }

  /** Has checks and records follow features that the user has renamed in an editor, or in another checkout. */
  async followRenames(renames: ReadonlyMap<string, Feature>): Promise<void> {
    if (renames.size === 0) return;
    await this.#parts.files.edit((files, state) => {
      const writes: Writes = new Map();
      for (const { path, check } of files.allChecks) {
        const successor = renames.get(keyOf({ id: check.id, description: check.feature }));
        if (successor)
          writes.set(path, toFileText({ ...check, feature: successor.description, id: successor.id }));
      }
      for (const [key, successor] of renames) {
        const [record, newKey] = [state.features[key], keyOf(successor)];
        if (!record?.latest) continue;
        state.features[newKey] = { ...record, ...state.features[newKey], ...verdictsOf(record) };
        delete state.features[key];
        this.#parts.evidence.rename(key, newKey);
      }
      return writes;
    });
  }

  /** Takes the scripts that the feature's command names as they are now. */
  acceptScripts(key: string): Promise<void> {
    return this.#parts.files.edit((files, state) => {
      Object.assign(
        state.scripts,
        scriptsNamedBy(files.checks.get(key)?.check.command ?? '', this.#parts.root),
      );
    });
  }

  /** Puts back what a restore displaced, or lets it go. */
  async answerDisplaced(id: string, takeBack: boolean): Promise<void> {
    const { files, displaced } = this.#parts;
    await files.edit(() => {
      const writes = takeBack ? displaced.contents(id) : undefined;
      displaced.discard(id);
      return writes;
    });
  }

  #dropProof(key: string, changeList: (text: string, index: number) => string): Promise<void> {
    return this.#parts.files.edit((files, state) => {
      const writes: Writes = new Map([
        [FEATURE_LIST_FILE, changeList(listText(files), indexOfKey(files, key))],
      ]);
      const saved = files.checks.get(key);
      if (saved) writes.set(saved.path, undefined);
      delete state.features[key];
      this.#parts.evidence.remove(key);
      return writes;
    });
  }
}
