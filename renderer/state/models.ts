import { useEffect } from 'react';
import { create } from 'zustand';
import type { ModelInfo } from '#shared/models';
import { useApp } from './app';
import { invoke } from './bridge';

export const useModels = create<ModelInfo[]>(() => []);

/** Keeps the list of models in step with the service that the settings name. */
export function useModelLoader(): void {
  const baseUrl = useApp((app) => app.settings.baseUrl);
  const keySource = useApp((app) => app.key.source);
  useEffect(() => {
    let isCurrent = true;
    void invoke('app.models', {}).then((models) => isCurrent && useModels.setState(models, true));
    return () => {
      isCurrent = false;
    };
  }, [baseUrl, keySource]);
}

/** Undefined for a model that the service does not list. */
export function useAgentModel(): ModelInfo | undefined {
  const model = useApp((app) => app.settings.model);
  return useModels((models) => models.find(({ id }) => id === model));
}

export function useContextWindowTokens(): number {
  const setting = useApp((app) => app.settings.contextWindowTokens);
  return Math.min(setting, useAgentModel()?.contextTokens ?? Infinity);
}
