import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { RunRequest } from '#shared/long-run';
import type { ProjectOptions } from '../project/project';
import { RecordedModel } from './recorded-model';
import { SAMPLE_GOAL } from './recording';

interface Sample {
  folder: string;
  options: Omit<ProjectOptions, 'headless'>;
  request: RunRequest;
}

/** A new, empty folder, and how to run the sample in it. It may run one command, so it needs no sandbox. */
export function newSample({ msPerWord }: { msPerWord: number }): Sample {
  const folder = path.join(fs.mkdtempSync(path.join(os.tmpdir(), 'relevo-sample-')), 'packing-list');
  fs.mkdirSync(folder);
  return {
    folder,
    options: {
      mode: 'edits',
      rules: { allow: ['run_command(bash init.sh)'], ask: [], deny: [] },
      overrides: { review: true, featuresPerSession: 1, contextWindowTokens: 200_000 },
      service: new RecordedModel({ msPerWord }),
    },
    request: {
      goal: SAMPLE_GOAL,
      limits: { failedSessions: 1 },
      reviewsList: false,
      ownBranch: true,
      laneCount: 1,
      inPlace: false,
      journeys: false,
    },
  };
}
