import { create } from 'zustand';
import type { SessionSummary } from '#shared/events';
import { invoke, onPush } from './bridge';

interface ProjectSessions {
  /** Newest first. */
  list: SessionSummary[];
  /** Missing for a new session, which is created with its first message. */
  active?: string;
}

const useStore = create<Record<string, ProjectSessions | undefined>>(() => ({}));

onPush('session.listChanged', ({ project }) => {
  if (useStore.getState()[project]) void loadSessions(project);
});

/** The first load opens the latest session. */
export async function loadSessions(project: string): Promise<void> {
  const list = await invoke('session.list', { project });
  useStore.setState(({ [project]: known }) => ({
    [project]: { list, active: known ? known.active : list[0]?.id },
  }));
}

/** Shows a session in the conversation pane, or with none, a new one. */
export function showSession(project: string, session: string | undefined): void {
  useStore.setState(({ [project]: known }) => ({ [project]: { list: known?.list ?? [], active: session } }));
}

export function activeSession(project: string): string | undefined {
  return useStore.getState()[project]?.active;
}

export function activeSummary(project: string): SessionSummary | undefined {
  return useStore.getState()[project]?.list.find(({ id }) => id === activeSession(project));
}

export function useActiveSession(project: string): string | undefined {
  return useStore((projects) => projects[project]?.active);
}

/** Undefined until it has loaded. */
export function useSessionList(project: string): SessionSummary[] | undefined {
  return useStore((projects) => projects[project]?.list);
}

export function useSessionSummary(project: string, session: string | undefined): SessionSummary | undefined {
  return useStore((projects) => projects[project]?.list.find(({ id }) => id === session));
}
