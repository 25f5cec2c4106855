import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import type { ProofRecord, Verdict } from '#shared/features';
import type { FaultReport } from '#shared/recording';
import { readJsonFile, writeJsonFile } from '../../storage/json-file';
import { SetupError } from '../../support/setup-error';
import { digestOf } from '../files/snapshot';

export interface Evidence {
  proof?: ProofRecord;
  /** The latest replay, of the saved check or of a draft. */
  latest?: Verdict;
  /** Why the latest check that passed was still not accepted. */
  objection?: string;
  /** For a fault that was recorded or found, and then filed. */
  report?: FaultReport;
}

const storedSchema = z.object({ version: z.literal(1), evidence: z.custom<Evidence>() });

/** Verdicts with their frames, one file a feature, so that the ledger stays small. */
export class EvidenceStore {
  readonly #folder: string;
  readonly #project?: EvidenceStore;

  /** A copy of the project reads the evidence in `projectFolder` until it has some of its own. */
  constructor(folder: string, projectFolder?: string) {
    this.#folder = folder;
    if (projectFolder) this.#project = new EvidenceStore(projectFolder);
  }

  /** Hands a copy's evidence on these features over to the project. */
  publish(keys: string[]): void {
    for (const key of keys) {
      if (!this.#project || !fs.existsSync(this.#file(key))) continue;
      fs.mkdirSync(this.#project.#folder, { recursive: true });
      fs.renameSync(this.#file(key), this.#project.#file(key));
    }
  }

  /** Forgets what a copy has gathered. */
  refresh(): void {
    if (this.#project) fs.rmSync(this.#folder, { recursive: true, force: true });
  }

  of(key: string): Evidence {
    if (this.#project && !fs.existsSync(this.#file(key))) return this.#project.of(key);
    try {
      return readJsonFile(this.#file(key), storedSchema)?.evidence ?? {};
    } catch (error) {
      // A power cut can leave a file torn, and the next replay writes it anew.
      if (error instanceof SetupError) return {};
      throw error;
    }
  }

  add(key: string, evidence: Evidence): void {
    writeJsonFile(
      this.#file(key),
      { version: 1, evidence: { ...this.of(key), ...evidence } },
      { fsync: false },
    );
  }

  remove(key: string): void {
    fs.rmSync(this.#file(key), { force: true });
  }

  #file(key: string): string {
    return path.join(this.#folder, `${digestOf(key)}.json`);
  }
}
