// Checkpoints hold neither git's own data nor ignored files, so a rewind could not bring these back.
import fs from 'node:fs';
import path from 'node:path';
import { describeRef, listNames } from '#shared/history';
import type { Checkpoints } from './checkpoints/checkpoints';
import { replaceFiles } from './checkpoints/replace';
import { entryAt } from './files/confinement';
import { decodeText } from './files/content';
import { type SecretValues, secretsInFile } from './files/secret-values';
import { secretsIn } from './files/secrets';
import { gitFoldersOf, repositoryRootOf } from './git/git-facts';
import { type GitDamage, RefWatch } from './git/ref-watch';

const MAX_NAMED = 20;
const RUNS_GIT = /\bgit\b/;

type Contents = Map<string, { bytes: Buffer; mode: number }>;

interface Parts {
  root: string;
  projectFolder: string;
  checkpoints: Checkpoints;
  secretValues: SecretValues;
}

/** What is back, and what may have been the user's own doing and so is only kept in the history. */
type Outcome = { back: string[]; kept: string[] };

/** Keeps the user's branches, tags, stashes, history and secret files through a command that nobody approved. */
export class LossGuard {
  readonly #parts: Parts;
  /** Secret files that commands have made, which commands may also remove. */
  readonly #ownFiles = new Set<string>();
  #refs?: RefWatch;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** `command` is what `work` runs, already redacted. `notice` is for the model. */
  async around<Value>(
    command: string,
    work: () => Promise<Value>,
  ): Promise<{ value: Value; notice?: string }> {
    // A repository that git cannot read must not stop the command that might repair it.
    const inspectGit = await this.#refWatch()
      ?.begin()
      .catch(() => undefined);
    const secrets = await this.#readSecretFiles();
    const [result] = await Promise.allSettled([work()]);
    const outcomes = [
      await this.#settleGit(command, await inspectGit?.()),
      await this.#settleFiles(command, secrets),
    ];
    if (result.status === 'rejected') throw result.reason;
    const [back, kept] = [outcomes.flatMap((each) => each.back), outcomes.flatMap((each) => each.kept)];
    const notice = [
      back.length > 0 &&
        `Relevo put back what the user had, and did not agree to lose: ${listNames(back, MAX_NAMED)}. ` +
          'Other files stay as the command left them. If the user wants it gone, ask with outside_sandbox.',
      kept.length > 0 &&
        `Removed or rewritten while this ran: ${listNames(kept, MAX_NAMED)}. ` +
          'If the command did that, tell the user, who can undo it in Changes, under History.',
    ];
    return { value: result.value, notice: notice.filter(Boolean).join('\n') || undefined };
  }

  #refWatch(): RefWatch | undefined {
    const { root, projectFolder } = this.#parts;
    const repository = repositoryRootOf(root);
    if (!repository) return undefined;
    this.#refs ??= new RefWatch(
      root,
      gitFoldersOf(repository).common,
      path.join(projectFolder, 'git-backup'),
    );
    return this.#refs;
  }

  async #settleGit(subject: string, damage: GitDamage | undefined): Promise<Outcome> {
    if (!damage) return { back: [], kept: [] };
    const { history } = this.#parts.checkpoints;
    const repaired = damage.wasRepaired ? ['the git folder'] : [];
    // Moving a branch back under a user who has just rebased it would do harm, so only a command's own git is undone.
    const { undone = [], left = [] } = Object.groupBy(damage.lost, () =>
      RUNS_GIT.test(subject) ? 'undone' : 'left',
    );
    if (undone.length > 0) await damage.putBack();
    const refs = undone.map((each) => ({ ...each, before: each.after, after: each.before }));
    if (repaired.length + refs.length > 0) history.save({ kind: 'put-back', subject, repaired, refs });
    if (left.length > 0) history.save({ kind: 'loss', subject, refs: left });
    return { back: [...repaired, ...refs.map(describeRef)], kept: left.map(describeRef) };
  }

  async #readSecretFiles(): Promise<Contents> {
    const { root, secretValues } = this.#parts;
    await secretValues.rescan();
    const contents: Contents = new Map();
    for (const file of secretValues.files()) {
      const stats = entryAt(path.join(root, file));
      const bytes =
        stats?.isFile() && (await fs.promises.readFile(path.join(root, file)).catch(() => undefined));
      if (stats && bytes) contents.set(file, { bytes, mode: stats.mode & 0o777 });
    }
    return contents;
  }

  async #settleFiles(subject: string, before: Contents): Promise<Outcome> {
    const { root, checkpoints, secretValues } = this.#parts;
    for (const file of secretValues.files()) if (!before.has(file)) this.#ownFiles.add(file);
    const damaged: Contents = new Map(
      before.entries().filter(([file, { bytes }]) => this.#isDamaged(file, bytes)),
    );
    if (damaged.size === 0) return { back: [], kept: [] };

    const saved = await checkpoints.captureContents(damaged);
    // A file that was rewritten, and that the command does not name, may have been saved by the user.
    const { back = [], kept = [] } = Object.groupBy(damaged.keys(), (file) =>
      !entryAt(path.join(root, file)) || subject.includes(path.basename(file)) ? 'back' : 'kept',
    );
    await replaceFiles(checkpoints, { kind: 'put-back', subject }, back, () => checkpoints.put(saved, back));
    if (kept.length > 0) {
      const files = { before: saved, after: await checkpoints.capture(kept) };
      checkpoints.history.save({ kind: 'loss', subject, paths: kept, files });
    }
    return { back, kept };
  }

  /** Adding a setting loses nothing. */
  #isDamaged(file: string, bytes: Buffer): boolean {
    const { root } = this.#parts;
    if (this.#ownFiles.has(file)) return false;
    const size = entryAt(path.join(root, file))?.size;
    if (size === undefined || (size === 0 && bytes.length > 0)) return true;
    const now = new Set(secretsInFile(root, file));
    return secretsIn(file, decodeText(bytes)).some((value) => !now.has(value));
  }
}
