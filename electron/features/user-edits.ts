import { FEATURE_LIST_FILE, type Feature, type NewFeature } from '#shared/features';
import { findFeature, rewordingOf } from './entries';
import { type BookParts, refuseDuplicates, withAdded } from './feature-book';
import { withFields, withLink } from './files/check-text';
import type { DisplacedStore } from './files/displaced-store';
import { moveFeature, removeFeature, setFields } from './files/feature-list';
import type { ProjectFiles } from './files/project-files';
import type { ProtectedFiles, Writes } from './files/protected-files';
import { putBack } from './files/put-back';
import { scriptsNamedBy } from './scripts';
import type { Identities } from './state/identities';

type Parts = BookParts & { root: string; displaced: DisplacedStore; identities: Identities };

const listText = (files: ProjectFiles): string => files.text(FEATURE_LIST_FILE) ?? '';

/** What the user may do to the list, and the agent may not. */
export class UserEdits {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** The feature keeps its key, its check and its history. Whether the check covers a new wording is asked afterwards. */
  edit(key: string, fields: NewFeature & Pick<Feature, 'browser'>): Promise<void> {
    return this.#edit((files) => {
      const { index, feature: old } = findFeature(files, key);
      const differs = ([name, value]: [string, unknown]): boolean =>
        JSON.stringify(value) !== JSON.stringify(old[name as keyof Feature]);
      const changes: Partial<Feature> = Object.fromEntries(Object.entries(fields).filter(differs));
      const [saved, edited] = [files.checks.get(key), { ...old, ...changes }];
      if (changes.description !== undefined) {
        refuseDuplicates(files.features.toSpliced(index, 1), [fields]);
        this.#parts.identities.rename(key, edited);
      }
      const isReworded = saved && (changes.description !== undefined || changes.steps !== undefined);
      return new Map([
        [FEATURE_LIST_FILE, setFields(listText(files), new Map([[index, changes]]))],
        ...(isReworded ? withLink(files, saved, edited, rewordingOf(old, saved)?.before ?? old) : []),
      ]);
    });
  }

  /** The check still covers the feature as it is worded now. */
  acceptWording(key: string): Promise<void> {
    return this.#edit((files) => {
      const [{ feature }, saved] = [findFeature(files, key), files.checks.get(key)];
      return saved && withLink(files, saved, feature, feature);
    });
  }

  /** `to` is the feature's new index. */
  move(key: string, to: number): Promise<void> {
    return this.#edit(
      (files) =>
        new Map([[FEATURE_LIST_FILE, moveFeature(listText(files), findFeature(files, key).index, to)]]),
    );
  }

  remove(key: string): Promise<void> {
    return this.#dropProof(key, (text, index) => {
      this.#parts.identities.forget(key);
      return removeFeature(text, index);
    });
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

  /** Writes the new names of features that were renamed in an editor into their checks, so that a clone matches them too. */
  async relinkChecks(): Promise<void> {
    const { files: protectedFiles } = this.#parts;
    if (
      !protectedFiles
        .read()
        .checks.values()
        .some(({ hasOldName }) => hasOldName)
    )
      return;
    await protectedFiles.edit((files) => {
      const writes = files.features.flatMap((feature, index) => {
        const saved = files.checks.get(files.keys[index] ?? '');
        const before = rewordingOf(feature, saved)?.before ?? feature;
        return saved?.hasOldName ? [...withLink(files, saved, feature, before)] : [];
      });
      return new Map(writes);
    });
  }

  /** The files whose last change by Relevo since that time was one that the user asked for. */
  filesEditedSince(timeMs: number): string[] {
    const last = new Map(this.#parts.ledger.state.writes.map((write) => [write.path, write]));
    return [...last.values()].filter(({ at, byUser }) => byUser && at >= timeMs).map(({ path }) => path);
  }

  /** The user knows what the check leaves out, and counts the feature as proven all the same. */
  acceptAsProven(key: string): Promise<void> {
    return this.#edit((files) => {
      const saved = files.checks.get(key);
      return saved && withFields(files, saved.path, { unproven: undefined, findings: undefined });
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
    const { displaced } = this.#parts;
    await this.#edit((files) => {
      const writes = takeBack ? putBack(displaced.contents(id), files) : undefined;
      displaced.discard(id);
      return writes;
    });
  }

  #edit(change: Parameters<ProtectedFiles['edit']>[0]): Promise<void> {
    return this.#parts.files.edit(change, { byUser: true });
  }

  #dropProof(key: string, changeList: (text: string, index: number) => string): Promise<void> {
    return this.#edit((files, state) => {
      const writes: Writes = new Map([
        [FEATURE_LIST_FILE, changeList(listText(files), findFeature(files, key).index)],
      ]);
      const saved = files.checks.get(key);
      if (saved) writes.set(saved.path, undefined);
      delete state.features[key];
      this.#parts.evidence.remove(key);
      return writes;
    });
  }
}
