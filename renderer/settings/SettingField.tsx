import { useState, type ReactNode } from 'react';
import { errorMessage } from '#shared/error-message';
import { updateSettings, useApp } from '../state/app';
import { Field, TextField } from '../ui';

interface SettingFieldProps {
  setting: 'editorCommand' | 'contextWindowTokens' | 'featuresPerSession';
  label: string;
  hint: string;
}

/** Saves on Enter, and when the focus leaves it. A refused value stays in the field with the reason. */
export function SettingField({ setting, label, hint }: SettingFieldProps): ReactNode {
  const saved = useApp((app) => app.settings[setting]);
  const [typed, setTyped] = useState<string>();
  const [error, setError] = useState<string>();
  const isNumber = typeof saved === 'number';

  async function save() {
    if (typed === undefined) return;
    try {
      await updateSettings({ [setting]: isNumber ? Number(typed) : typed.trim() });
      setTyped(undefined);
      setError(undefined);
    } catch (cause) {
      setError(errorMessage(cause));
    }
  }

  return (
    <Field inline label={label} hint={hint} error={error}>
      <TextField
        type={isNumber ? 'number' : 'text'}
        value={typed ?? saved}
        aria-invalid={error !== undefined}
        onChange={(event) => setTyped(event.target.value)}
        onBlur={() => void save()}
        onKeyDown={(event) => event.key === 'Enter' && void save()}
      />
    </Field>
  );
}
