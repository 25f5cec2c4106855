import { CircleDot } from 'lucide-react';
import { type ReactNode, type SubmitEvent, useId, useState } from 'react';
import type { AppReadiness, RecorderState } from '#shared/recording';
import { useAttempt } from '../state/attempt';
import { invoke } from '../state/bridge';
import { Button, Dialog, Field, Switch } from '../ui';
import { AppStart } from './AppStart';
import styles from './Recorder.module.css';

export function RecordButton({
  project,
  phase,
}: {
  project: string;
  phase: RecorderState['phase'];
}): ReactNode {
  const [readiness, setReadiness] = useState<AppReadiness>();
  const starting = useAttempt();
  const start = (request: StartRequest): void =>
    starting.attempt(async () => {
      await invoke('recorder.start', { project, ...request });
      setReadiness(undefined);
      await invoke('browser.focus', { project });
    });

  async function begin(): Promise<void> {
    const asked = await invoke('recorder.readiness', { project });
    if (asked.owesWarning || asked.hasSetupFlow || asked.suggestedStart !== undefined) setReadiness(asked);
    else start({});
  }

  function close(): void {
    setReadiness(undefined);
    starting.attempt(() => invoke('recorder.discard', { project }));
  }

  return (
    <>
      <Button
        size="sm"
        variant="ghost"
        icon={CircleDot}
        disabled={phase !== 'idle'}
        onClick={() => void begin()}
      >
        Record
      </Button>
      {(readiness || starting.error) && (
        <StartDialog
          readiness={readiness ?? { owesWarning: false }}
          {...starting}
          onStart={start}
          onClose={close}
        />
      )}
    </>
  );
}

interface StartRequest {
  start?: string;
  setup?: boolean;
}

interface StartDialogProps {
  readiness: AppReadiness;
  isBusy: boolean;
  error?: string;
  onStart: (request: StartRequest) => void;
  onClose: () => void;
}

function StartDialog({ readiness, isBusy, error, onStart, onClose }: StartDialogProps): ReactNode {
  const form = useId();
  const [start, setStart] = useState(readiness.suggestedStart);
  const [setup, setSetup] = useState(true);
  function submit(event: SubmitEvent): void {
    event.preventDefault();
    onStart({ start, setup });
  }
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button variant="primary" type="submit" form={form} busy={isBusy} disabled={start?.trim() === ''}>
        {isBusy ? 'Starting the app' : 'Start recording'}
      </Button>
    </>
  );
  return (
    <Dialog
      title="Record a bug, or a flow that works"
      description="Relevo starts the app afresh in a clean browser, which is where every replay will begin too."
      onClose={onClose}
      footer={footer}
    >
      <form id={form} className={styles.stack} onSubmit={submit}>
        {readiness.hasSetupFlow && (
          <Field inline label="Run the setup flow first" hint="Turn this off to record signing in itself.">
            <Switch label="Run the setup flow first" checked={setup} onChange={setSetup} />
          </Field>
        )}
        <AppStart readiness={readiness} command={start} onCommand={setStart} error={error} />
      </form>
    </Dialog>
  );
}
