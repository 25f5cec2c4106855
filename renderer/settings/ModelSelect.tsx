import type { ReactNode } from 'react';
import type { Effort } from '#shared/models';
import { updateSettings, useApp } from '../state/app';
import { useAgentModel, useModels } from '../state/models';
import { Select } from '../ui';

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
  setting: 'model' | 'subagentModel';
}

export function ModelSelect({ setting, ...rest }: ModelSelectProps): ReactNode {
  const value = useApp((app) => app.settings[setting]);
  const listed = useModels().map(({ id, name }) => ({ value: id, label: name.replace(/^Claude /, '') }));
  const options = listed.some((option) => option.value === value)
    ? listed
    : [{ value, label: value }, ...listed];
  return (
    <Select
      {...rest}
      value={value}
      options={options}
      onChange={(id) => void updateSettings({ [setting]: id })}
    />
  );
}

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
