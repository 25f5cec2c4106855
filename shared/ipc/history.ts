import { z } from 'zod';
import { answerSchema, type HistoryEntry, type Replacement } from '../history';
import { checkout } from './checkouts';
import { command, project } from './command';

const answer = answerSchema.optional();

export const historyCommands = {
  /** Newest first. It takes in the rewinds that the first release logged in `session`. */
  'history.list': command({ project, checkout, session: z.string().optional() }).returns<HistoryEntry[]>(),
  /** Takes an entry back. `session` is as for the list. */
  'history.undo': command({
    project,
    checkout,
    session: z.string().optional(),
    entry: z.string(),
    answer,
  }).returns<Replacement>(),
  /** Brings back the very version that a file had at the start of the range. */
  'history.restore': command({
    project,
    checkout,
    range: z.object({ from: z.string(), to: z.string() }),
    path: z.string().min(1),
    answer,
  }).returns<Replacement>(),
};

export interface HistoryPushes {
  'history.changed': { project: string; checkout: string };
}
