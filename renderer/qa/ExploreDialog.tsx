import { type ReactNode, type SubmitEvent, useId, useState } from 'react';
import type { AppReadiness } from '#shared/recording';
import { AppStart } from '../recorder/AppStart';
import { useAttempt } from '../state/attempt';
import { invoke } from '../state/bridge';
import { showPane } from '../state/layout';
import { showSession } from '../state/sessions';
import { Button, Dialog, Field, TextArea, TextField } from '../ui';
import styles from './Qa.module.css';

const KINDS = {
  qa: {
    title: 'QA this app',
    description:
      'A model explores the app while you watch, and changes no file. You see only the faults that Relevo has replayed.',
    action: 'Start testing',
    budgetUsd: '3',
  },
  cover: {
    title: 'Cover this app',
    description:
      'A model explores the app, and writes a feature with a passing check for each thing that works. It reports what does not, and cannot change the code.',
    action: 'Start covering',
    budgetUsd: '5',
  },
};

/** Starts a session in which a model explores the app. */
export function ExploreDialog({
  project,
  kind,
  readiness,
  onClose,
}: {
  project: string;
  kind: keyof typeof KINDS;
  readiness: AppReadiness;
  onClose: () => void;
}): ReactNode {
  const { title, description, action, budgetUsd } = KINDS[kind];
  const form = useId();
  const [focus, setFocus] = useState('');
  const [budget, setBudget] = useState(budgetUsd);
  const [start, setStart] = useState(readiness.suggestedStart);
  const starting = useAttempt();

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    starting.attempt(async () => {
      const session = await invoke(`${kind}.start`, { project, start, focus, maxCostUsd: Number(budget) });
      onClose();
      if (!session) return;
      showSession(project, session);
      showPane('browser');
    });
  }

  function cancel(): void {
    if (starting.isBusy) void invoke(`${kind}.stop`, { project });
    onClose();
  }

  const footer = (
    <>
      <Button onClick={cancel}>Cancel</Button>
      <Button variant="primary" type="submit" form={form} busy={starting.isBusy}>
        {starting.isBusy ? 'Starting the app' : action}
      </Button>
    </>
  );
  return (
    <Dialog title={title} description={description} onClose={cancel} footer={footer}>
      <form id={form} className={styles.form} onSubmit={submit}>
        <Field label="What to look at">
          <TextArea
            placeholder="The whole app"
            value={focus}
            onChange={(event) => setFocus(event.target.value)}
          />
        </Field>
        <Field label="Budget in US dollars" hint="No request starts once this much is spent.">
          <TextField
            type="number"
            required
            min="0.01"
            step="0.01"
            value={budget}
            onChange={(event) => setBudget(event.target.value)}
          />
        </Field>
        <AppStart readiness={readiness} command={start} onCommand={setStart} error={starting.error} />
      </form>
    </Dialog>
  );
}
