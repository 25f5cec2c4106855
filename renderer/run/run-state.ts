import { useEffect } from 'react';
import { create } from 'zustand';
import type { RunLimits, RunView } from '#shared/long-run';
import { invoke } from '../state/bridge';
import { useFollowed } from '../state/followed';
import { showPane } from '../state/layout';
import { activeSession, showSession } from '../state/sessions';

export function useRun(project: string): RunView | undefined {
  return useFollowed('run.state', project)?.run;
}

type RunDialog = 'new' | 'limits' | 'note' | 'report' | 'branch';

export const useRunDialog = create<{ open?: RunDialog; startedAt?: number }>(() => ({}));

/** `startedAt` names an earlier run. */
export function openRunDialog(open: RunDialog | undefined, startedAt?: number): void {
  useRunDialog.setState({ open, startedAt });
}

/** Projects whose user has just set a run going, and so wants to see its next session. */
const awaited = new Set<string>();

export function awaitNextSession(project: string): void {
  awaited.add(project);
}

export function resumeRun(project: string, limits?: RunLimits, laneCount?: number): Promise<void> {
  awaitNextSession(project);
  return invoke('run.resume', { project, limits, laneCount });
}

export async function openSample(): Promise<void> {
  showPane('browser');
  await invoke('run.openSample', {});
}

/** By project, the session that each lane was last seen with. */
const lastSeen = new Map<string, Map<number, string>>();

/** The conversation moves on with the lane that it shows. It never leaves for another lane, or from a session of the user's. */
export function useFollowRun(project: string, run: RunView | undefined): void {
  useEffect(() => {
    if (run?.status !== 'running' || !run.open) return;
    const active = activeSession(project);
    const isWanted = awaited.delete(project) || !lastSeen.has(project);
    if (isWanted && !run.lanes.some(({ session }) => session && session.id === active))
      showSession(project, run.open.id);
    const seen = lastSeen.get(project) ?? new Map<number, string>();
    lastSeen.set(project, seen);
    const open = run.lanes.flatMap(({ id, inPlace, session }) => (session ? { id, inPlace, session } : []));
    const isOver = active !== undefined && !open.some(({ session }) => session.id === active);
    for (const { id, inPlace, session } of open) {
      // A run of one session at a time may go on in a lane with another number.
      const before = inPlace || run.laneCount === 1 ? [...seen.values()] : [seen.get(id)];
      if (isOver && before.includes(active) && seen.get(id) !== session.id) showSession(project, session.id);
      seen.set(id, session.id);
    }
  }, [project, run]);
}
