import { z } from 'zod';
import { runLimitsSchema, runRequestSchema, type RunView } from '../long-run';
import type { RunReport, RunSummary } from '../report/report';
import { command, project } from './command';

/** `run` is missing before the first one, and `error` says why its record cannot be read. */
export interface RunState {
  run?: RunView;
  error?: string;
}

/** A run is known by the time of its start. With none, the present run is meant. */
export const run = z.number().optional();

export const longRunCommands = {
  'run.state': command({ project }).returns<RunState>(),
  /** This and `resume` switch to the auto mode, unless rules let the run work alone. */
  'run.start': command({ project, request: runRequestSchema }),
  /** Limits that are given count from now. */
  'run.resume': command({
    project,
    limits: runLimitsSchema.optional(),
    laneCount: runRequestSchema.shape.laneCount.unwrap().optional(),
  }),
  'run.pause': command({ project }),
  'run.leaveNote': command({ project, text: z.string().max(20_000) }),
  /** Gives the text of the file that the user picks. */
  'run.pickSpec': command({ project }).returns<string | undefined>(),
  /** Newest first, the present one included. */
  'run.list': command({ project }).returns<RunSummary[]>(),
  'run.report': command({ project, run }).returns<RunReport>(),
  /** Gives the file that the user chose. */
  'run.saveReport': command({ project, run }).returns<string | undefined>(),
  /** Opens a new sample project, starts its run, and gives its id. */
  'run.openSample': command({}).returns<string>(),
};

export interface LongRunPushes {
  'run.state': { project: string; value: RunState };
}
