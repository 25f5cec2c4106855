// The view of each session that something on screen shows, kept up from the main process's events.
import { useEffect } from 'react';
import { create } from 'zustand';
import { errorMessage } from '#shared/error-message';
import type { LiveEvent, LoggedEvent } from '#shared/events';
import { applyEvents, EMPTY_VIEW } from '#shared/session-view/reduce';
import type { SessionView } from '#shared/session-view/view';
import { invoke, onPush } from './bridge';
import { useActiveSession } from './sessions';

interface Watch {
  readers: number;
  /** Events that came while the log was loading. */
  early?: (LoggedEvent | LiveEvent)[];
}

const watches = new Map<string, Watch>();
const useStore = create<Record<string, { view?: SessionView; error?: string } | undefined>>(() => ({}));

onPush('session.events', ({ session, events }) => {
  watches.get(session)?.early?.push(...events);
  const view = useStore.getState()[session]?.view;
  if (view) useStore.setState({ [session]: { view: applyEvents(view, events) } });
});

async function load(project: string, session: string, watch: Watch): Promise<void> {
  const loaded = await invoke('session.load', { project, session }).then(
    ({ log, activity, queue }) => {
      const stored = applyEvents({ ...EMPTY_VIEW, activity, queue }, JSON.parse(log) as LoggedEvent[]);
      return { view: applyEvents(stored, watch.early ?? []) };
    },
    (error: unknown) => ({ error: errorMessage(error) }),
  );
  watch.early = undefined;
  if (watches.get(session) === watch) useStore.setState({ [session]: loaded });
}

function startReading(project: string, session: string): () => void {
  const watch = watches.get(session) ?? { readers: 0, early: [] };
  watches.set(session, watch);
  if (watch.readers++ === 0) void load(project, session, watch);
  return () => {
    if (--watch.readers > 0) return;
    watches.delete(session);
    useStore.setState({ [session]: undefined });
  };
}

/** Part of a session's view, empty until it has loaded. `select` must not build a new object. */
export function useSessionView<Selected>(
  project: string,
  session: string | undefined,
  select: (view: SessionView) => Selected,
): Selected {
  useEffect(() => (session ? startReading(project, session) : undefined), [project, session]);
  return useStore((views) => select(views[session ?? '']?.view ?? EMPTY_VIEW));
}

export function useActiveView<Selected>(project: string, select: (view: SessionView) => Selected): Selected {
  return useSessionView(project, useActiveSession(project), select);
}

export function useSessionLoad(session: string | undefined): { isLoading: boolean; error?: string } {
  const isLoading = useStore((views) => session !== undefined && !views[session]);
  return { isLoading, error: useStore((views) => views[session ?? '']?.error) };
}
