import { KeyRound } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Displacement, NewFeature, Waiting } from '#shared/features';
import { invoke } from '../state/bridge';
import { Button, Dialog, DiffView, formatCount, formatTimeAgo, Notice, VisibleText } from '../ui';
import styles from './Features.module.css';

interface WaitingNoticesProps {
  project: string;
  waiting: Waiting;
  onOpenSecrets: () => void;
}

/** What only the user can settle. */
export function WaitingNotices({ project, waiting, onOpenSecrets }: WaitingNoticesProps): ReactNode {
  const { proposed, displaced, missingSecrets, strayChecks } = waiting;
  const [shown, setShown] = useState<'proposed' | Displacement>();
  const [newest] = displaced;
  const close = () => setShown(undefined);
  const button = (label: string, onClick: () => void) => (
    <Button size="sm" onClick={onClick}>
      {label}
    </Button>
  );
  return (
    <>
      {newest && (
        <Notice tone="warning" actions={button('See the change', () => setShown(newest))}>
          Relevo undid a change to{' '}
          {newest.files.length === 1
            ? newest.files[0]?.path
            : formatCount(newest.files.length, 'protected file')}
          , {formatTimeAgo(newest.at)}.
        </Notice>
      )}
      {proposed.length > 0 && (
        <Notice tone="accent" actions={button('Review', () => setShown('proposed'))}>
          The agent proposes {formatCount(proposed.length, 'more feature')}.
        </Notice>
      )}
      {missingSecrets.length > 0 && (
        <Notice tone="accent" icon={KeyRound} actions={button('Set secrets', onOpenSecrets)}>
          The app needs {missingSecrets.join(', ')}.
        </Notice>
      )}
      {strayChecks.length > 0 && (
        <Notice tone="warning">
          No feature matches {strayChecks[0]}
          {strayChecks.length > 1 && ` and ${formatCount(strayChecks.length - 1, 'other check')}`}. Make its
          “feature” a description in the list, or delete the file.
        </Notice>
      )}
      {shown === 'proposed' && proposed.length > 0 && (
        <ProposalsDialog project={project} proposed={proposed} onClose={close} />
      )}
      {typeof shown === 'object' && (
        <DisplacedDialog project={project} displacement={shown} onClose={close} />
      )}
    </>
  );
}

function ProposalsDialog({
  project,
  proposed,
  onClose,
}: {
  project: string;
  proposed: NewFeature[];
  onClose: () => void;
}): ReactNode {
  function answer(features: NewFeature[], accept: boolean): void {
    const descriptions = features.map(({ description }) => description);
    void invoke('features.answerProposals', { project, descriptions, accept });
    if (features.length === proposed.length) onClose();
  }
  const footer = (
    <>
      <Button onClick={() => answer(proposed, false)}>Decline all</Button>
      <Button variant="primary" onClick={() => answer(proposed, true)}>
        Add all
      </Button>
    </>
  );
  return (
    <Dialog
      title="Proposed features"
      description="The agent came upon these during a run. None is worked on until you add it."
      size="md"
      onClose={onClose}
      footer={footer}
    >
      <div className={styles.form}>
        {proposed.map((feature) => (
          <div key={feature.description} className={styles.line}>
            <div className={styles.grow}>
              <VisibleText text={feature.description} />
              <p className="muted">{feature.steps.join(' · ')}</p>
            </div>
            <Button size="sm" variant="ghost" onClick={() => answer([feature], false)}>
              Decline
            </Button>
            <Button size="sm" onClick={() => answer([feature], true)}>
              Add
            </Button>
          </div>
        ))}
      </div>
    </Dialog>
  );
}

function DisplacedDialog({
  project,
  displacement,
  onClose,
}: {
  project: string;
  displacement: Displacement;
  onClose: () => void;
}): ReactNode {
  function answer(takeBack: boolean): void {
    void invoke('features.answerDisplaced', { project, id: displacement.id, takeBack });
    onClose();
  }
  const footer = (
    <>
      <Button onClick={() => answer(true)}>It was mine: put it back</Button>
      <Button variant="primary" onClick={() => answer(false)}>
        Discard it
      </Button>
    </>
  );
  return (
    <Dialog
      title="A change that Relevo undid"
      description="It was made while a program of the agent’s was running, and the agent may not write these files."
      size="lg"
      onClose={onClose}
      footer={footer}
    >
      <div className={styles.form}>
        {displacement.files.map(({ path, patch }) => (
          <section key={path} className={styles.section}>
            <code>{path}</code>
            <DiffView patch={patch} path={path} />
          </section>
        ))}
      </div>
    </Dialog>
  );
}
