// Turns a request into the run to drive: a new one, or the stored one going on.
import { FEATURE_LIST_FILE } from '#shared/features';
import type { RunLimits, RunRequest } from '#shared/long-run';
import { SetupError } from '../../support/setup-error';
import { savedGoals, tidyGoal } from './goal';
import type { RunOptions } from './parts';
import { type Run, spentBy } from './run-store';

/** A goal that has been planned for needs no second initializer, so the same command can be given again. */
function isPlanned({ root, proof }: RunOptions, goal: string): boolean {
  return proof.features.counts().total > 0 && savedGoals(root).goals.includes(goal);
}

export function newRun(project: RunOptions, request: RunRequest, former: Run | undefined): Run {
  const { passing, total } = project.proof.features.counts();
  const unplanned = former?.needsInitializer ? former.goal : undefined;
  const goal = tidyGoal(request.goal ?? '') || (total === 0 ? unplanned : undefined);
  if (!goal && total === 0) {
    throw new SetupError(`There is no goal, and no ${FEATURE_LIST_FILE} with features to work through.`);
  }
  // What the former run left unfinished is judged and closed first. Its plan gives way to the new one.
  const left = former?.open?.kind === 'initializer' ? undefined : former?.open;
  const turn = { status: 'cut_short', text: 'A new run was started.' } as const;
  return {
    ...request,
    version: 1,
    goal,
    startedAt: Date.now(),
    activeMs: 0,
    passingAtStart: passing,
    needsInitializer: goal !== undefined && (goal === unplanned || !isPlanned(project, goal)),
    branch: former?.open && former.branch,
    limitsSetAt: { costUsd: 0, activeMs: 0, sessions: 0 },
    sessions: [],
    open: left && { ...left, number: 1, costUsd: 0, openedAtActiveMs: 0, turn },
    work: former?.work,
  };
}

/** Limits that are given count from now. */
export function resumedRun(run: Run | undefined, limits?: RunLimits): Run {
  if (!run) throw new SetupError('There is no run to resume.');
  const now = { costUsd: spentBy(run), activeMs: run.activeMs, sessions: run.sessions.length };
  return { ...run, ...(limits && { limits, limitsSetAt: now }), ending: undefined };
}

/** Goes on with the stored run, unless the request brings another goal. */
export function resumedOrNewRun(project: RunOptions, request: RunRequest, former: Run | undefined): Run {
  const goal = tidyGoal(request.goal ?? '');
  const hasWork = former?.needsInitializer || project.proof.features.counts().total > 0;
  const isSame = !goal || goal === former?.goal || isPlanned(project, goal);
  if (!former || !hasWork || !isSame) return newRun(project, request, former);
  return {
    ...resumedRun(former, request.limits),
    reviewsList: request.reviewsList,
    ownBranch: request.ownBranch,
  };
}
