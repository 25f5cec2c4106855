import { type ReactNode, type SubmitEvent, useId, useState } from 'react';
import type { Feature } from '#shared/features';
import { useAttempt } from '../state/attempt';
import { invoke } from '../state/bridge';
import { Button, Dialog, Field, Switch, TextArea, TextField } from '../ui';
import styles from './Features.module.css';

interface FeatureDialogProps {
  project: string;
  /** Missing for a new feature. */
  existing?: { key: string; feature: Feature };
  onClose: () => void;
  onSaved: (key: string) => void;
}

export function FeatureDialog({ project, existing, onClose, onSaved }: FeatureDialogProps): ReactNode {
  const form = useId();
  const old = existing?.feature;
  const [description, setDescription] = useState(old?.description ?? '');
  const [category, setCategory] = useState(old?.category ?? 'functional');
  const [stepsText, setStepsText] = useState<string>();
  const [browser, setBrowser] = useState(old?.browser ?? true);
  const { error, attempt } = useAttempt();

  function save(event: SubmitEvent): void {
    event.preventDefault();
    const steps = stepsText?.split('\n').flatMap((line) => line.trim() || []) ?? old?.steps ?? [];
    attempt(async () => {
      const feature = { category: category.trim(), description, steps, browser };
      onSaved(await invoke('features.save', { project, key: existing?.key, feature }));
      onClose();
    });
  }

  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button variant="primary" type="submit" form={form} disabled={!description.trim()}>
        {existing ? 'Save' : 'Add'}
      </Button>
    </>
  );
  return (
    <Dialog
      title={existing ? 'Edit the feature' : 'Add a feature'}
      size="md"
      onClose={onClose}
      footer={footer}
    >
      <form id={form} className={styles.form} onSubmit={save}>
        <Field label="Description" hint="One behaviour that a user could try." error={error}>
          <TextField
            value={description}
            placeholder="Deleting a note asks first"
            onChange={(event) => setDescription(event.target.value)}
          />
        </Field>
        <Field label="Steps" hint="One a line, in plain words. The check has to cover them.">
          <TextArea
            className={styles.stepsField}
            value={stepsText ?? old?.steps.join('\n') ?? ''}
            onChange={(event) => setStepsText(event.target.value)}
          />
        </Field>
        <Field label="Category">
          <TextField value={category} onChange={(event) => setCategory(event.target.value)} />
        </Field>
        <Field
          label="Prove it in the browser"
          hint="Turn this off to let a command, such as a test, prove it."
          inline
        >
          <Switch label="Prove it in the browser" checked={browser} onChange={setBrowser} />
        </Field>
      </form>
    </Dialog>
  );
}
