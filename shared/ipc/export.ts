import { z } from 'zod';
import { command, project } from './command';

export interface ExportedSuite {
  folder: string;
  tests: number;
  /** Features with no check that a replay would accept. Their tests fail, and give this cause. */
  unusable: { title: string; cause: string }[];
  /** Names of the secrets that the suite reads from its environment. */
  secrets: string[];
}

export const exportCommands = {
  /** `folder` is relative to the project, or absolute. */
  'export.write': command({ project, folder: z.string().trim().min(1) }).returns<ExportedSuite>(),
};
