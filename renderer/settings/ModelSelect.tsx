import { Check, Plug } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Effort } from '#shared/models';
import { ANTHROPIC, modelName, splitModelName } from '#shared/providers';
import { AUTOMATIC, MODEL_SETTINGS, modelFor, type ModelRole } from '#shared/settings';
import { openSettings, updateSettings, useApp } from '../state/app';
import { invoke } from '../state/bridge';
import { useAgentModel, useModels } from '../state/models';
import { type Option, SearchSelect, Select } from '../ui';
import styles from './Settings.module.css';

const MAX_SHOWN = 100;

interface Look {
  variant?: 'ghost';
  size?: 'sm';
}

const EFFORT_LABELS: Record<Effort, string> = {
  low: 'Low',
  medium: 'Medium',
  high: 'High',
  xhigh: 'Extra high',
  max: 'Max',
};

interface ModelSelectProps extends Look {
  label: string;
  job: ModelRole;
  /** Offers only this provider's models. */
  provider?: string;
}

/** Offers the models that are known, and takes the id of any other. */
export function ModelSelect({ job, provider: only, ...rest }: ModelSelectProps): ReactNode {
  const settings = useApp((app) => app.settings);
  const { models, providers } = useModels();
  const value = settings[MODEL_SETTINGS[job]];
  const providerOf = (model: string): string => splitModelName(model, providers).provider;
  const nameOf = (model: string): string =>
    models.find(({ id }) => id === model)?.name.replace(/^Claude /, '') ?? model;
  const automatic = (): string =>
    `Automatic (${nameOf(modelFor(job, { ...settings, [MODEL_SETTINGS[job]]: AUTOMATIC }))})`;

  const option = (model: string, name: string, note?: string): Option => ({
    key: model,
    choose: () => void updateSettings({ [MODEL_SETTINGS[job]]: model }),
    content: (
      <>
        <span className={`truncate ${styles.grow}`}>{name}</span>
        {model === value && <Check />}
        <span className={styles.note}>{note}</span>
      </>
    ),
  });

  function optionsFor(query: string): Option[] {
    const words = query.toLowerCase().split(/\s+/);
    const offered = providers.filter(({ id }) => !only || id === only);
    const listed = offered
      .toSorted(
        (a, b) => Number(b.id === providerOf(settings.model)) - Number(a.id === providerOf(settings.model)),
      )
      .flatMap((provider) =>
        models
          .filter(({ id }) => providerOf(id) === provider.id)
          .filter(({ id, name }) =>
            words.every((word) => `${id} ${name} ${provider.name}`.toLowerCase().includes(word)),
          )
          .slice(0, MAX_SHOWN)
          .map(({ id }) => option(id, nameOf(id), provider.name)),
      );
    if (!query)
      return [
        ...(job === 'agent' ? [] : [option(AUTOMATIC, automatic())]),
        ...listed,
        ...(only ? [] : [MORE]),
      ];
    const typed = splitModelName(query, providers);
    const unlisted = (typed.provider === ANTHROPIC ? offered.map(({ id }) => id) : [typed.provider])
      .map((id) =>
        option(
          modelName(id, typed.id),
          `Use “${typed.id}”`,
          providers.find((each) => each.id === id)?.name ?? id,
        ),
      )
      .filter(({ key }) => typed.id && !listed.some((each) => each.key === key));
    return [...listed, ...unlisted];
  }

  const shown = value === AUTOMATIC ? automatic() : nameOf(value);
  return (
    <SearchSelect
      {...rest}
      shown={only && providerOf(value) !== only ? 'Choose a model' : shown}
      placeholder="Search, or type a model's id"
      optionsFor={optionsFor}
      onOpen={() => !only && providerOf(settings.model) === ANTHROPIC && void invoke('models.refresh', {})}
    />
  );
}

const MORE: Option = {
  key: '',
  choose: () => openSettings('providers'),
  content: (
    <>
      <Plug />
      <span className="muted">Connect a provider…</span>
    </>
  ),
};

/** Nothing, for a model that takes no effort setting. */
export function EffortSelect(look: Look): ReactNode {
  const effort = useApp((app) => app.settings.effort);
  const efforts = useAgentModel()?.efforts ?? [];
  if (efforts.length === 0) return null;
  return (
    <Select
      {...look}
      label="Effort"
      value={effort}
      options={efforts.map((value) => ({ value, label: EFFORT_LABELS[value] }))}
      onChange={(value) => void updateSettings({ effort: value })}
    />
  );
}
