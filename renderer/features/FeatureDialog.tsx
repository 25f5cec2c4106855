import { type ReactNode, useState } from 'react';
import type { Feature } from '#shared/features';
import { invoke } from '../state/bridge';
import { Field, FormDialog, Switch, TextArea, TextField } from '../ui';
import styles from './Features.module.css';

interface FeatureDialogProps {
  project: string;
  /** Missing for a new feature. */
  existing?: { key: string; feature: Feature };
  onClose: () => void;
  onSaved: (key: string) => void;
}

export function FeatureDialog({ project, existing, onClose, onSaved }: FeatureDialogProps): ReactNode {
  const old = existing?.feature;
  const [description, setDescription] = useState(old?.description ?? '');
  const [category, setCategory] = useState(old?.category ?? 'functional');
  const [stepsText, setStepsText] = useState<string>();
  const [browser, setBrowser] = useState(old?.browser ?? true);

  async function save(): Promise<void> {
    const steps = stepsText?.split('\n').flatMap((line) => line.trim() || []) ?? old?.steps ?? [];
    const feature = { category: category.trim(), description, steps, browser };
    onSaved(await invoke('features.save', { project, key: existing?.key, feature }));
  }

  return (
    <FormDialog
      title={existing ? 'Edit the feature' : 'Add a feature'}
      size="md"
      action={existing ? 'Save' : 'Add'}
      isIncomplete={!description.trim()}
      onSubmit={save}
      onClose={onClose}
    >
      <Field label="Description" hint="One behaviour that a user could try.">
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
    </FormDialog>
  );
}
