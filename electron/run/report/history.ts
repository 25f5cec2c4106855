import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import type { RunReport } from '#shared/report/report';
import { readJsonFile, writeJsonFile } from '../../storage/json-file';
import type { PictureStore } from '../../storage/picture-store';
import { SetupError } from '../../support/setup-error';

const storedSchema = z.object({
  version: z.literal(1),
  report: z.custom<RunReport>((report) => z.object({ run: z.object({}) }).safeParse(report).success),
});

/** The report of each run as it was at the run's end, in a file of its own. Nothing here is ever pruned. */
export class RunHistory {
  readonly #folder: string;
  readonly #pictures: Pick<PictureStore, 'keep'>;

  constructor(projectFolder: string, pictures: Pick<PictureStore, 'keep'>) {
    this.#folder = path.join(projectFolder, 'run', 'history');
    this.#pictures = pictures;
  }

  keep(report: RunReport): void {
    this.#pictures.keep(report.proven.flatMap(({ picture }) => picture ?? []));
    writeJsonFile(this.#fileOf(report.run.startedAt), { version: 1, report });
  }

  /** Undefined too for a damaged file, which must not hide the others or stop a run. */
  of(startedAt: number): RunReport | undefined {
    try {
      return readJsonFile(this.#fileOf(startedAt), storedSchema)?.report;
    } catch (error) {
      if (error instanceof SetupError) return undefined;
      throw error;
    }
  }

  /** Newest first. */
  all(): RunReport[] {
    return fs
      .globSync('*.json', { cwd: this.#folder })
      .flatMap((name) => this.of(Number.parseInt(name)) ?? [])
      .sort((a, b) => b.run.startedAt - a.run.startedAt);
  }

  #fileOf(startedAt: number): string {
    return path.join(this.#folder, `${startedAt}.json`);
  }
}
