import { create } from 'zustand';
import type { ModelsState } from '#shared/ipc/models';
import type { ModelInfo } from '#shared/models';
import { useApp } from './app';
import { invoke, onPush } from './bridge';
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

export function useAgentModel(): ModelInfo | undefined {
  const model = useApp((app) => app.settings.model);
  return useModels(({ models }) => models.find(({ id }) => id === model));
}

export function useContextWindowTokens(): number {
  const setting = useApp((app) => app.settings.contextWindowTokens);
  return Math.min(setting, useAgentModel()?.contextTokens ?? Infinity);
}
