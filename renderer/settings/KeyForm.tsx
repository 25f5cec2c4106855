import { useActionState, useState, type ReactNode } from 'react';
import { errorMessage } from '#shared/error-message';
import { useApp } from '../state/app';
import { invoke } from '../state/bridge';
import { showToast } from '../state/toasts';
import { Button, Field, Notice, TextField } from '../ui';
import styles from './Settings.module.css';

const HINTS = {
  none: 'Create one at platform.claude.com. The agent is never shown it.',
  stored: 'A key is stored. Paste another to replace it.',
  environment: 'ANTHROPIC_API_KEY is set, and is used in place of a stored key.',
};

export function KeyForm(): ReactNode {
  const { source, hasKeyring } = useApp((app) => app.key);
  const [key, setKey] = useState('');
  const [error, save, isSaving] = useActionState(async () => {
    try {
      await invoke('app.setKey', { key: key.trim() });
      setKey('');
      showToast('The key is saved.');
      return undefined;
    } catch (cause) {
      return errorMessage(cause);
    }
  }, undefined);
  return (
    <form className={styles.keyForm} action={save}>
      <div className={styles.keyRow}>
        <Field label="Anthropic API key" hint={HINTS[source]} error={error}>
          <TextField
            type="password"
            mono
            placeholder={source === 'none' ? 'sk-ant-…' : '••••••••••••'}
            value={key}
            onChange={(event) => setKey(event.target.value)}
          />
        </Field>
        <Button type="submit" busy={isSaving} disabled={!key.trim()}>
          Save key
        </Button>
        {source === 'stored' && (
          <Button variant="danger" onClick={() => void invoke('app.setKey', { key: '' })}>
            Remove key
          </Button>
        )}
      </div>
      {!hasKeyring && source !== 'environment' && (
        <Notice tone="warning">
          This system has no keyring, so a saved key is only obscured: any program that you run could read it.
          To avoid storing it, set ANTHROPIC_API_KEY before you start Relevo.
        </Notice>
      )}
    </form>
  );
}
