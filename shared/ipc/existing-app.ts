import { z } from 'zod';
import type { AppCommands } from '../existing-app';
import { checkout } from './checkouts';
import { command, project } from './command';

const line = z.string().trim().max(10_000);
const id = z.uuid();

export const existingAppCommands = {
  /** Undefined while the settings cannot be read. */
  'setup.commands': command({ project }).returns<AppCommands | undefined>(),
  /** An empty command removes its setting, and a missing one leaves it. With neither, declines the offer. */
  'setup.answer': command({ project, start: line.optional(), suite: line.optional() }),

  'suite.run': command({ project }),
  'suite.stop': command({ project }),

  /** The key of the feature that a conversation's proof has become, if it has. */
  'proof.keptAs': command({ project, checkout, description: z.string() }).returns<string | undefined>(),
  /** It is kept in the checkout of that session, where the code is. */
  'proof.keep': command({ project, session: z.string().optional(), id }).returns<string>(),

  /** Gives the session, unless it was stopped while the app started. */
  'cover.start': command({
    project,
    start: line.min(1).optional(),
    focus: z.string(),
    maxCostUsd: z.number().positive(),
  }).returns<string | undefined>(),
  'cover.stop': command({ project }),
};
