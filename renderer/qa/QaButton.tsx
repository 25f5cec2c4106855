import { ScanSearch } from 'lucide-react';
import { type ReactNode, type SubmitEvent, useId, useState } from 'react';
import type { AppReadiness } from '#shared/recording';
import { AppStart } from '../recorder/AppStart';
import { useAttempt } from '../state/attempt';
import { invoke } from '../state/bridge';
import { useFollowed } from '../state/followed';
import { showPane } from '../state/layout';
import { showSession } from '../state/sessions';
import { Button, Dialog, Field, IconButton, TextArea, TextField } from '../ui';
import styles from './Qa.module.css';

const LABEL = 'QA this app';
const DEFAULT_BUDGET_USD = '3';

export function QaButton({ project, inToolbar }: { project: string; inToolbar?: boolean }): ReactNode {
  const [readiness, setReadiness] = useState<AppReadiness>();
  const isRunning = useFollowed('qa.state', project)?.running !== undefined;
  const button = {
    icon: ScanSearch,
    disabled: isRunning,
    onClick: () => void invoke('recorder.readiness', { project }).then(setReadiness),
  };
  return (
    <>
      {inToolbar ? <IconButton size="sm" label={LABEL} {...button} /> : <Button {...button}>{LABEL}</Button>}
      {readiness && (
        <QaDialog project={project} readiness={readiness} onClose={() => setReadiness(undefined)} />
      )}
    </>
  );
}

function QaDialog({
  project,
  readiness,
  onClose,
}: {
  project: string;
  readiness: AppReadiness;
  onClose: () => void;
}): ReactNode {
  const form = useId();
  const [focus, setFocus] = useState('');
  const [budget, setBudget] = useState(DEFAULT_BUDGET_USD);
  const [start, setStart] = useState(readiness.suggestedStart);
  const starting = useAttempt();

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    starting.attempt(async () => {
      const session = await invoke('qa.start', { project, start, focus, maxCostUsd: Number(budget) });
      onClose();
      if (!session) return;
      showSession(project, session);
      showPane('browser');
    });
  }

  function cancel(): void {
    if (starting.isBusy) void invoke('qa.stop', { project });
    onClose();
  }

  const footer = (
    <>
      <Button onClick={cancel}>Cancel</Button>
      <Button variant="primary" type="submit" form={form} busy={starting.isBusy}>
        {starting.isBusy ? 'Starting the app' : 'Start testing'}
      </Button>
    </>
  );
  return (
    <Dialog
      title={LABEL}
      description="A model explores the app while you watch, and changes no file. You see only the faults that Relevo has replayed."
      onClose={cancel}
      footer={footer}
    >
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
