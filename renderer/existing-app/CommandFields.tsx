import type { ReactNode } from 'react';
import type { AppCommands } from '#shared/existing-app';
import { Field, TextField } from '../ui';

type Values = Partial<AppCommands['saved']>;

const FIELDS = [
  { name: 'start', label: 'Start command', placeholder: 'bash init.sh' },
  { name: 'suite', label: 'Test command', placeholder: 'None' },
] as const;

interface CommandFieldsProps {
  /** A command that is missing here has no field. */
  values: Values;
  found: AppCommands['found'];
  onChange: (changes: Values) => void;
}

export function CommandFields({ values, found, onChange }: CommandFieldsProps): ReactNode {
  return FIELDS.filter(({ name }) => values[name] !== undefined).map(({ name, label, placeholder }) => {
    const source = found[name]?.command === values[name] ? found[name]?.source : undefined;
    return (
      <Field key={name} label={source ? `${label}, from ${source}` : label}>
        <TextField
          mono
          placeholder={placeholder}
          value={values[name]}
          onChange={(event) => onChange({ [name]: event.target.value })}
        />
      </Field>
    );
  });
}
