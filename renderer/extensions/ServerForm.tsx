import { type ReactNode, type SubmitEvent, useState } from 'react';
import type { McpServerView } from '#shared/ipc/extensions';
import { useAttempt } from '../state/attempt';
import { invoke } from '../state/bridge';
import { Button, Field, Spacer, TextArea, TextField } from '../ui';
import styles from './Extensions.module.css';

interface ServerFormProps {
  project: string;
  /** Missing for a new server. */
  edited?: McpServerView;
  onClose: () => void;
}

export function ServerForm({ project, edited, onClose }: ServerFormProps): ReactNode {
  const [name, setName] = useState(edited?.name ?? '');
  const [definition, setDefinition] = useState(edited?.definition ?? '');
  const { error, isBusy, attempt } = useAttempt();
  function save(event: SubmitEvent): void {
    event.preventDefault();
    attempt(() =>
      invoke('extensions.saveServer', { project, name, definition, replaces: edited?.name }).then(onClose),
    );
  }
  return (
    <form className={styles.form} onSubmit={save}>
      <Field label="Name">
        <TextField value={name} onChange={(event) => setName(event.target.value)} />
      </Field>
      <Field
        label="Command, address or JSON"
        hint="Paste what the server’s README gives. It is stored as text, so write a token as ${VARIABLE}."
        error={error}
      >
        <TextArea
          mono
          spellCheck={false}
          placeholder="npx -y @modelcontextprotocol/server-everything"
          value={definition}
          onChange={(event) => setDefinition(event.target.value)}
        />
      </Field>
      <div className={styles.line}>
        <Spacer />
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" variant="primary" busy={isBusy} disabled={!definition.trim()}>
          Save and start
        </Button>
      </div>
    </form>
  );
}
