import path from 'node:path';
import type { Attachment } from '#shared/events';
import type { CheckBody, Verdict } from '#shared/features';
import { BASELINES_FOLDER, type Comparison, provisionalPath, type WaitingPicture } from '#shared/visual';
import { comparePictures, forModel } from '../../browser/visual/compare';
import type { PictureStore } from '../../storage/picture-store';
import type { FeatureEntry } from '../entries';
import type { ProtectedFiles, Writes } from '../files/protected-files';
import { recordIn } from '../state/ledger';
import { comparisonsOf } from './mismatches';

const MAX_REMEMBERED_REJECTIONS = 10;
const PROVISIONAL = /^(.*)-\d+x\d+-\w+\.provisional\.png$/;

interface Parts {
  files: ProtectedFiles;
  pictures: PictureStore;
  reviews(): boolean;
}

const namesIn = (check: CheckBody | undefined): string[] =>
  check?.steps?.flatMap((step) => (step.action === 'match_screenshot' ? [step.name] : [])) ?? [];

/** The approved screenshots. They are protected files, so only the user and, provisionally, the reviewer set one. */
export class Baselines {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  at(file: string): Buffer | undefined {
    const { snapshot } = this.#parts.files.read();
    return (snapshot.get(provisionalPath(file)) ?? snapshot.get(file))?.bytes;
  }

  /** Two checks with one name would each overwrite the other's baseline. */
  refuseTakenNames(check: CheckBody, key?: string): void {
    const names = namesIn(check);
    if (names.length === 0) return;
    for (const [owner, saved] of this.#parts.files.read().checks) {
      const taken = owner !== key && namesIn(saved.check).find((name) => names.includes(name));
      if (taken)
        throw new Error(
          `The check for "${saved.check.feature}" has a screenshot named "${taken}". Choose another name.`,
        );
    }
  }

  /** The pictures that alone keep a check from passing, if the reviewer may judge them. A user's check is the user's to change. */
  forReviewer({ saved, record }: FeatureEntry, verdict: Verdict): Comparison[] {
    const mayJudge = this.#parts.reviews() && saved?.check.author !== 'user';
    const pictures = mayJudge && verdict.failure?.isOnlyPictures ? comparisonsOf(verdict) : [];
    return pictures.some(({ after }) => record.rejectedPictures?.includes(after)) ? [] : pictures;
  }

  /** Before, after and difference, at a size that the model service takes. */
  attachmentsOf(verdict: Verdict): Attachment[] {
    return comparisonsOf(verdict).flatMap(({ file, before, after, difference }) =>
      Object.entries({ before, now: after, difference }).flatMap(([side, id]) =>
        id
          ? [{ label: `${file}, ${side}`, picture: this.#parts.pictures.save(forModel(this.#bytesOf(id))) }]
          : [],
      ),
    );
  }

  acceptProvisionally(comparisons: Comparison[]): Promise<void> {
    return this.#parts.files.edit(
      () => new Map(comparisons.map(({ file, after }) => [provisionalPath(file), this.#bytesOf(after)])),
    );
  }

  accept(comparisons: Comparison[]): Promise<void> {
    const writes = ({ file, after }: Comparison): Writes =>
      new Map([
        [file, this.#bytesOf(after)],
        [provisionalPath(file), undefined],
      ]);
    return this.#parts.files.edit(() => new Map(comparisons.flatMap((one) => [...writes(one)])));
  }

  remove(comparisons: Comparison[]): Promise<void> {
    return this.#parts.files.edit(() => new Map(comparisons.map(({ file }) => [file, undefined])));
  }

  /** Goes back to the approved baseline, if there is one. */
  reject(key: string, { file, after, isProvisional }: WaitingPicture): Promise<void> {
    return this.#parts.files.edit((_files, state) => {
      const record = recordIn(state, key);
      record.rejectedPictures = [...(record.rejectedPictures ?? []), after].slice(-MAX_REMEMBERED_REJECTIONS);
      return isProvisional ? new Map([[provisionalPath(file), undefined]]) : undefined;
    });
  }

  /** The features that have a picture for the user to judge. It draws no difference, so it is quick. */
  withWaitingPictures(entries: FeatureEntry[]): FeatureEntry[] {
    const provisional = this.#provisionalFiles();
    return entries.filter(
      (entry) =>
        this.#unsettled(entry).some(({ isRejected }) => !isRejected) ||
        provisional.some(({ name }) => namesIn(entry.saved?.check ?? entry.record.draft).includes(name)),
    );
  }

  waitingFor(entry: FeatureEntry): WaitingPicture[] {
    const unsettled = this.#unsettled(entry);
    const names = namesIn(entry.saved?.check ?? entry.record.draft);
    const provisional = this.#provisionalFiles().filter(
      ({ name, file }) => names.includes(name) && !unsettled.some((one) => one.file === file),
    );
    return [...unsettled, ...provisional.map(({ file, bytes }) => this.#describeProvisional(file, bytes))];
  }

  /** From the feature's last replay, less those that have been accepted since. */
  #unsettled({ record }: FeatureEntry): WaitingPicture[] {
    return (record.pictures ?? []).flatMap((one) => {
      const picture = this.#parts.pictures.load(one.after);
      const isSettled = !picture || this.at(one.file)?.equals(picture.bytes);
      return isSettled ? [] : [{ ...one, isRejected: record.rejectedPictures?.includes(one.after) }];
    });
  }

  #provisionalFiles(): { name: string; file: string; bytes: Buffer }[] {
    return [...this.#parts.files.read().snapshot].flatMap(([file, { bytes }]) => {
      const name =
        path.posix.dirname(file) === BASELINES_FOLDER && PROVISIONAL.exec(path.posix.basename(file))?.[1];
      return name ? [{ name, file: file.replace('.provisional.', '.'), bytes }] : [];
    });
  }

  #describeProvisional(file: string, provisional: Buffer): WaitingPicture {
    const { files, pictures } = this.#parts;
    const save = (bytes: Buffer): string => pictures.save({ bytes, type: 'image/png' });
    const approved = files.read().snapshot.get(file)?.bytes;
    const difference = approved && comparePictures(approved, provisional, file);
    return {
      file,
      isProvisional: true,
      summary: difference?.summary ?? 'It is the first baseline.',
      after: save(provisional),
      before: approved && save(approved),
      difference: difference && save(difference.draw()),
    };
  }

  #bytesOf(id: string): Uint8Array {
    const picture = this.#parts.pictures.load(id);
    if (!picture) throw new Error('That picture is no longer stored. Replay the check to take it again.');
    return picture.bytes;
  }
}
