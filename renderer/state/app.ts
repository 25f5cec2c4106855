import { create } from 'zustand';
import type { AppState, ProjectInfo } from '#shared/ipc/app';
import type { Settings } from '#shared/settings';
import { invoke, onPush } from './bridge';

const useStore = create<{ app?: AppState }>(() => ({}));

/** Must finish before anything that calls `useApp` is drawn. */
export async function connectApp(): Promise<void> {
  onPush('app.changed', (app) => useStore.setState({ app }));
  useStore.setState({ app: await invoke('app.state', {}) });
}

function loaded({ app }: { app?: AppState }): AppState {
  if (!app) throw new Error('The state of the app has not been loaded.');
  return app;
}

export function appState(): AppState {
  return loaded(useStore.getState());
}

export function useApp<Selected>(select: (app: AppState) => Selected): Selected {
  return useStore((store) => select(loaded(store)));
}

export function useProjectInfo(project: string): ProjectInfo | undefined {
  return useApp((app) => app.open.find(({ id }) => id === project));
}

export function updateSettings(changes: Partial<Settings>): Promise<void> {
  return invoke('app.updateSettings', { changes });
}

export type SettingsPage = 'model' | 'providers' | 'general' | 'rules' | 'extensions';

export const useSettingsDialog = create<{ page?: SettingsPage }>(() => ({}));

export function openSettings(page: SettingsPage = 'model'): void {
  useSettingsDialog.setState({ page });
}
