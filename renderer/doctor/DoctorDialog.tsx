import { Fragment, type ReactNode, useState } from 'react';
import type { Finding } from '#shared/ipc/doctor';
import { openSettings } from '../state/app';
import { useQuery } from '../state/bridge';
import { useDoctor } from '../state/layout';
import { Badge, Button, Dialog, Notice, Spinner, type Tone } from '../ui';
import styles from './Doctor.module.css';

const BADGES: Record<Finding['status'], { tone: Tone; label: string }> = {
  ok: { tone: 'success', label: 'OK' },
  warning: { tone: 'warning', label: 'Warning' },
  failed: { tone: 'danger', label: 'Failed' },
};

const close = (): void => useDoctor.setState({ isOpen: false });

export function DoctorDialog(): ReactNode {
  const { isOpen } = useDoctor();
  const [round, setRound] = useState(0);
  if (!isOpen) return null;
  const toSettings = () => {
    close();
    openSettings();
  };
  const footer = (
    <>
      <Button onClick={toSettings}>Settings…</Button>
      <Button onClick={() => setRound(round + 1)}>Check again</Button>
      <Button variant="primary" onClick={close}>
        Done
      </Button>
    </>
  );
  return (
    <Dialog
      title="Check the set-up"
      description="The same checks as relevo doctor."
      size="md"
      onClose={close}
      footer={footer}
    >
      <Findings key={round} />
    </Dialog>
  );
}

function Findings(): ReactNode {
  const { data, error } = useQuery('doctor.examine', {});
  if (error) return <Notice tone="danger">{error}</Notice>;
  if (!data) return <Spinner label="Checking" />;
  return (
    <dl className={styles.findings}>
      {data.map(({ name, status, text }) => (
        <Fragment key={name}>
          <dt>{name}</dt>
          <dd>
            <Badge tone={BADGES[status].tone}>{BADGES[status].label}</Badge>
          </dd>
          <dd className="muted">{text}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
