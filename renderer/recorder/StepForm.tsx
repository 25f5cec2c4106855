import { type ReactNode, type SubmitEvent, useState } from 'react';
import { z } from 'zod';
import { errorMessage } from '#shared/error-message';
import { type Step, stepSchema } from '#shared/steps';
import { Button, Field, Spacer, TextArea, TextField } from '../ui';
import styles from './Recorder.module.css';

const LABELS: Record<string, string> = {
  css: 'CSS',
  url: 'Address',
  test_id: 'Test id',
  has_text: 'With the text',
};

interface StepFormProps {
  step: Step;
  onSave: (step: Step) => void;
  onCancel: () => void;
}

/** A field for each text in `value`, and in the targets within it. */
function textFields(value: object, onChange: (value: object) => void, owners: string[] = []): ReactNode[] {
  return Object.entries(value).flatMap(([name, part]: [string, unknown]) => {
    const change = (changed: unknown) =>
      onChange(Array.isArray(value) ? value.with(Number(name), changed) : { ...value, [name]: changed });
    if (part instanceof Object) return textFields(part, change, [...owners, name]);
    if (typeof part !== 'string' || name === 'action') return [];
    const label = [...owners, LABELS[name] ?? name].join(' › ');
    // An input would drop the line breaks.
    const Input = part.includes('\n') ? TextArea : TextField;
    return (
      <Field key={label} label={label.charAt(0).toUpperCase() + label.slice(1)}>
        <Input value={part} onChange={(event: { target: { value: string } }) => change(event.target.value)} />
      </Field>
    );
  });
}

export function StepForm({ step, onSave, onCancel }: StepFormProps): ReactNode {
  const [draft, setDraft] = useState<object>(step);
  const [json, setJson] = useState<string>();
  const [error, setError] = useState<string>();

  function save(event: SubmitEvent): void {
    event.preventDefault();
    try {
      onSave(stepSchema.parse(json === undefined ? draft : JSON.parse(json)));
    } catch (fault) {
      setError(fault instanceof z.ZodError ? z.prettifyError(fault) : errorMessage(fault));
    }
  }

  return (
    <form className={styles.stepForm} onSubmit={save}>
      {json === undefined ? (
        textFields(draft, setDraft)
      ) : (
        <TextArea
          mono
          aria-label="The step as JSON"
          spellCheck={false}
          value={json}
          onChange={(event) => setJson(event.target.value)}
        />
      )}
      {error && <p role="alert">{error}</p>}
      <footer>
        {json === undefined && (
          <Button size="sm" variant="ghost" onClick={() => setJson(JSON.stringify(draft, null, 2))}>
            Edit as JSON
          </Button>
        )}
        <Spacer />
        <Button size="sm" onClick={onCancel}>
          Cancel
        </Button>
        <Button size="sm" type="submit">
          Apply
        </Button>
      </footer>
    </form>
  );
}
