import { useState } from 'react';
import { PRESETS, presetOf, type Provider, splitModelName } from '#shared/providers';
import { useApp } from '../state/app';
import { useModels } from '../state/models';

/** In place of a provider's id: the form for a new one. No id has a space. */
export const ANOTHER = 'another server';

interface ProviderChoice {
  /** The presets, then the user's own. */
  all: Provider[];
  chosen?: Provider;
  choose: (id: string) => void;
}

/** Which provider a form shows. At first it is the agent's. */
export function useProviderChoice(): ProviderChoice {
  const providers = useModels((state) => state.providers);
  const model = useApp((app) => app.settings.model);
  const [id, choose] = useState(splitModelName(model, providers).provider);
  const all = [
    ...PRESETS.map((preset) => providers.find((each) => each.id === preset.id) ?? preset),
    ...providers.filter((each) => !presetOf(each.id)),
  ];
  return { all, chosen: all.find((each) => each.id === id), choose };
}
