import { useEffect, useRef } from 'react';
import { create } from 'zustand';
import type { RunLimits, RunView } from '#shared/long-run';
import { invoke } from '../state/bridge';
import { useFollowed } from '../state/followed';
import { showPane } from '../state/layout';
import { activeSession, showSession } from '../state/sessions';

export function useRun(project: string): RunView | undefined {
  return useFollowed('run.state', project)?.run;
}

type RunDialog = 'new' | 'limits' | 'note' | 'report';

export const useRunDialog = create<{ open?: RunDialog }>(() => ({}));

export function openRunDialog(open: RunDialog | undefined): void {
  useRunDialog.setState({ open });
}

/** Projects whose user has just set a run going, and so wants to see its next session. */
const awaited = new Set<string>();

export function awaitNextSession(project: string): void {
  awaited.add(project);
}

export function resumeRun(project: string, limits?: RunLimits): Promise<void> {
  awaitNextSession(project);
  return invoke('run.resume', { project, limits });
}

export async function openSample(): Promise<void> {
  showPane('browser');
  await invoke('run.openSample', {});
}

/** The conversation moves on with the run, unless the user has gone to another session. */
export function useFollowRun(project: string, run: RunView | undefined): void {
  const session = run?.status === 'running' ? run.open?.id : undefined;
  const followed = useRef<string>(undefined);
  useEffect(() => {
    if (!session) return;
    if (awaited.delete(project) || !followed.current || activeSession(project) === followed.current)
      showSession(project, session);
    followed.current = session;
  }, [project, session]);
}
