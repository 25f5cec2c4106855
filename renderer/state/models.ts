import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { ModelsState } from '#shared/ipc/models';
import type { ModelInfo } from '#shared/models';
import { useApp } from './app';
import { invoke, onPush } from './bridge';
import { activeSession, useActiveSession, useSessionSummary } from './sessions';
import { dismissToast } from './toasts';

export const useModels = create<ModelsState>(() => ({ providers: [], models: [], hasKeyring: true }));

export async function connectModels(): Promise<void> {
  onPush('models.changed', (state) => {
    const { problem } = useModels.getState();
    if (problem && problem !== state.problem) dismissToast(problem);
    useModels.setState(state, true);
  });
  useModels.setState(await invoke('models.state', {}), true);
}

/** By project, the model that its new sessions and runs take in place of the default. */
const useChosen = create<Record<string, string | undefined>>()(
  persist(() => ({}), { name: 'models', version: 1 }),
);

export function modelForNew(project: string): string | undefined {
  return useChosen.getState()[project];
}

export function forgetChoicesOf(provider: string): void {
  const kept = Object.entries(useChosen.getState()).filter(([, model]) => !model?.startsWith(`${provider}:`));
  useChosen.setState(Object.fromEntries(kept), true);
}

/** A default that is set while a project is shown holds for that project too. */
export function followDefault(project: string): void {
  useChosen.setState({ [project]: undefined });
}

export function useModelForNew(project: string): string {
  const byDefault = useApp((app) => app.settings.model);
  return useChosen((chosen) => chosen[project]) ?? byDefault;
}

/** The model of the session that the project shows. Empty once its provider has been removed. */
export function useShownModel(project: string): string {
  const forNew = useModelForNew(project);
  return useSessionSummary(project, useActiveSession(project))?.model ?? forNew;
}

/** Gives it to the session that the project shows, and to its new ones. No other session is touched. */
export async function chooseModel(project: string, model: string): Promise<void> {
  const session = activeSession(project);
  if (session) await invoke('session.switchModel', { project, session, model });
  useChosen.setState({ [project]: model });
}

export function useModelInfo(model: string): ModelInfo | undefined {
  return useModels(({ models }) => models.find(({ id }) => id === model));
}

export function useContextWindowTokens(project: string): number {
  const setting = useApp((app) => app.settings.contextWindowTokens);
  return Math.min(setting, useModelInfo(useShownModel(project))?.contextTokens ?? Infinity);
}
