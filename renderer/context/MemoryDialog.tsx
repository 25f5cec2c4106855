import { Plus, X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { PlanItem, WorkingMemory } from '#shared/events';
import type { SessionRef } from '../sessions/session-actions';
import { invoke } from '../state/bridge';
import { Button, Dialog, Field, IconButton, TextArea, TextField } from '../ui';
import styles from './Context.module.css';

interface MemoryDialogProps extends SessionRef {
  memory: WorkingMemory;
  onClose: () => void;
}

export function MemoryDialog({ memory, onClose, ...ref }: MemoryDialogProps): ReactNode {
  const [task, setTask] = useState(memory.task);
  const [plan, setPlan] = useState(memory.plan);
  const [notes, setNotes] = useState(memory.notes.join('\n'));

  async function save() {
    const edited = {
      task: task.trim(),
      plan: plan.filter(({ text }) => text.trim()),
      notes: notes.split('\n').filter((note) => note.trim()),
    };
    await invoke('session.setMemory', { ...ref, memory: edited });
    onClose();
  }

  return (
    <Dialog
      title="Working memory"
      description="The agent is told of your changes at its next step."
      size="md"
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" onClick={() => void save()}>
            Save
          </Button>
        </>
      }
    >
      <Field label="Task">
        <TextArea value={task} onChange={(event) => setTask(event.target.value)} />
      </Field>
      <PlanEditor plan={plan} onChange={setPlan} />
      <Field label="Notes" hint="One a line.">
        <TextArea value={notes} onChange={(event) => setNotes(event.target.value)} />
      </Field>
    </Dialog>
  );
}

function PlanEditor({
  plan,
  onChange,
}: {
  plan: PlanItem[];
  onChange: (plan: PlanItem[]) => void;
}): ReactNode {
  return (
    <fieldset className={styles.planEditor}>
      <legend>Plan</legend>
      {plan.map((step, index) => (
        <div key={index} className={styles.step}>
          <input
            type="checkbox"
            aria-label={`Step ${index + 1} is done`}
            checked={step.done}
            onChange={(event) => onChange(plan.with(index, { ...step, done: event.target.checked }))}
          />
          <TextField
            aria-label={`Step ${index + 1}`}
            ref={step.text ? undefined : focusWhenAdded}
            value={step.text}
            onChange={(event) => onChange(plan.with(index, { ...step, text: event.target.value }))}
          />
          <IconButton
            icon={X}
            label={`Remove step ${index + 1}`}
            onClick={() => onChange(plan.toSpliced(index, 1))}
          />
        </div>
      ))}
      <Button size="sm" icon={Plus} onClick={() => onChange([...plan, { text: '', done: false }])}>
        Add a step
      </Button>
    </fieldset>
  );
}

function focusWhenAdded(field: HTMLInputElement | null): void {
  field?.focus();
}
