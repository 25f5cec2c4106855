import { useState, type ReactNode } from 'react';
import { errorMessage } from '#shared/error-message';
import type { ApprovalAnswer } from '#shared/permissions';
import { Button, Field, Segmented, TextArea, TextField } from '../ui';
import styles from './Actions.module.css';

const SCOPES = [
  { value: 'session', label: 'This session' },
  { value: 'project', label: 'This project' },
] as const;

interface FormProps {
  onAnswer: (answer: ApprovalAnswer) => Promise<void>;
  onCancel: () => void;
}

/** The user opened the form on purpose, so the keyboard goes to it. */
function takeFocus(field: HTMLElement | null): void {
  field?.focus();
}

export function AlwaysForm({ proposed, onAnswer, onCancel }: FormProps & { proposed: string[] }): ReactNode {
  const [text, setText] = useState(proposed.join('\n'));
  const [scope, setScope] = useState<'session' | 'project'>('session');
  const [error, setError] = useState<string>();
  const rules = text.split('\n').filter((line) => line.trim());

  function submit(event: { preventDefault(): void }): void {
    event.preventDefault();
    if (rules.length === 0) return;
    onAnswer({ choice: 'always', rules, scope }).catch((cause: unknown) => setError(errorMessage(cause)));
  }

  return (
    <form className={styles.form} onSubmit={submit}>
      <Field label="Allow from now on" hint="One rule a line; * stands for anything." error={error}>
        <TextArea
          mono
          ref={takeFocus}
          spellCheck={false}
          value={text}
          onChange={(event) => {
            setText(event.target.value);
            setError(undefined);
          }}
          onKeyDown={(event) => {
            if (event.key === 'Escape') onCancel();
            if (event.key === 'Enter' && !event.shiftKey && !event.nativeEvent.isComposing) submit(event);
          }}
        />
      </Field>
      <Segmented label="Where the rule holds" options={SCOPES} value={scope} onChange={setScope} />
      <div className={styles.buttons}>
        <Button type="submit" variant="primary" disabled={rules.length === 0}>
          Save and allow
        </Button>
        <Button variant="ghost" onClick={onCancel}>
          Back
        </Button>
      </div>
    </form>
  );
}

export function DenyForm({ onAnswer, onCancel }: FormProps): ReactNode {
  const [reason, setReason] = useState('');
  return (
    <form
      className={styles.form}
      onSubmit={(event) => {
        event.preventDefault();
        void onAnswer({ choice: 'deny', reason });
      }}
    >
      <Field label="What should the agent do instead?">
        <TextField
          ref={takeFocus}
          placeholder="Optional"
          value={reason}
          onChange={(event) => setReason(event.target.value)}
          onKeyDown={(event) => event.key === 'Escape' && onCancel()}
        />
      </Field>
      <div className={styles.buttons}>
        <Button type="submit" variant="danger">
          Deny
        </Button>
        <Button variant="ghost" onClick={onCancel}>
          Back
        </Button>
      </div>
    </form>
  );
}
