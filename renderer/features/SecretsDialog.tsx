import { Trash2 } from 'lucide-react';
import { type ReactNode, type SubmitEvent, useState } from 'react';
import { secretNameSchema } from '#shared/features';
import { invoke, useQuery } from '../state/bridge';
import { Badge, Button, Dialog, IconButton, Notice, Spacer, TextField } from '../ui';
import styles from './Features.module.css';

interface SecretsDialogProps {
  project: string;
  /** Names that the project asks for, and that have no value. */
  missing: string[];
  version: number;
  onClose: () => void;
}

export function SecretsDialog({ project, missing, version, onClose }: SecretsDialogProps): ReactNode {
  const { data, error } = useQuery('features.secrets', { project }, version);
  return (
    <Dialog
      title="Secrets"
      description="The app gets these as environment variables, and a check can type one as {{env.NAME}}. They are taken out of whatever the model reads."
      size="md"
      onClose={onClose}
      footer={<Button onClick={onClose}>Done</Button>}
    >
      <div className={styles.form}>
        {missing.map((name) => (
          <SecretForm key={name} project={project} askedName={name} />
        ))}
        {data?.names.map((name) => (
          <div key={name} className={styles.line}>
            <code className="truncate">{name}</code>
            <Badge tone="success">Set</Badge>
            <Spacer />
            <IconButton
              icon={Trash2}
              label={`Remove ${name}`}
              onClick={() => void invoke('features.setSecret', { project, name })}
            />
          </div>
        ))}
        <SecretForm project={project} />
        {error && <Notice tone="danger">{error}</Notice>}
        {data?.hasKeyring === false && (
          <Notice tone="warning">This system has no keyring, so stored secrets are only obscured.</Notice>
        )}
      </div>
    </Dialog>
  );
}

function SecretForm({ project, askedName }: { project: string; askedName?: string }): ReactNode {
  const [name, setName] = useState(askedName ?? '');
  const [value, setValue] = useState('');
  const isNameValid = secretNameSchema.safeParse(name).success;
  async function save(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    await invoke('features.setSecret', { project, name, value });
    setName(askedName ?? '');
    setValue('');
  }
  return (
    <form onSubmit={(event) => void save(event)}>
      <div className={styles.line}>
        <TextField
          mono
          aria-label="Name"
          placeholder="NAME"
          value={name}
          disabled={askedName !== undefined}
          onChange={(event) => setName(event.target.value.trim())}
        />
        <TextField
          mono
          type="password"
          aria-label={askedName ? `Value of ${askedName}` : 'Value'}
          placeholder="Value"
          value={value}
          onChange={(event) => setValue(event.target.value)}
        />
        <Button type="submit" disabled={!isNameValid || !value}>
          Set
        </Button>
      </div>
      {name && !isNameValid && (
        <p className="muted" role="alert">
          A name has letters, digits and _, and does not begin with a digit.
        </p>
      )}
    </form>
  );
}
