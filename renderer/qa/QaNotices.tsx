import { Bug, Image, ScanSearch, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { describeStep } from '#shared/describe-step';
import type { Finding } from '#shared/recording';
import { showFeature } from '../features/open-feature';
import { RehearsalView } from '../recorder/RehearsalView';
import { invoke, useQuery } from '../state/bridge';
import { useFollowed } from '../state/followed';
import { showToast } from '../state/toasts';
import { Button, Dialog, formatCost, formatCount, IconButton, Notice, VisibleText } from '../ui';
import styles from './Qa.module.css';

/** Above the feature list: screenshots to judge, the tester's progress, and its findings. */
export function QaNotices({ project, version }: { project: string; version: number }): ReactNode {
  const { data: waiting = [] } = useQuery('baselines.waiting', { project }, version);
  const { findings = [], running } = useFollowed('qa.state', project) ?? {};
  const [first] = waiting;
  const button = (label: string, onClick: () => void) => (
    <Button size="sm" onClick={onClick}>
      {label}
    </Button>
  );
  return (
    <>
      {first && (
        <Notice tone="accent" icon={Image} actions={button('Compare', () => showFeature(project, first))}>
          {formatCount(waiting.length, 'feature')} {waiting.length === 1 ? 'has' : 'have'} a screenshot for
          you to accept.
        </Notice>
      )}
      {running && (
        <Notice icon={ScanSearch} actions={button('Stop testing', () => void invoke('qa.stop', { project }))}>
          The tester is exploring the app: {formatCost(running.spentUsd)} of {formatCost(running.limitUsd)}{' '}
          spent.
        </Notice>
      )}
      {findings.length > 0 && (
        <ul className={styles.findings} aria-label="Findings">
          {findings.map((finding) => (
            <FindingRow key={finding.id} project={project} finding={finding} />
          ))}
        </ul>
      )}
    </>
  );
}

function FindingRow({ project, finding }: { project: string; finding: Finding }): ReactNode {
  const { id, description, observed, steps, rehearsal } = finding;
  const [isOpen, setOpen] = useState(false);
  const file = () =>
    void invoke('qa.file', { project, id }).then(() => showToast('Filed as a failing feature.'));
  const dismiss = () => void invoke('qa.dismiss', { project, id });
  return (
    <li>
      <Bug />
      <button type="button" className={styles.finding} onClick={() => setOpen(true)}>
        <span className="truncate">
          <VisibleText text={description} />
        </span>
        <span className="muted truncate">
          <VisibleText text={observed} />
        </span>
      </button>
      <Button size="sm" onClick={file}>
        File as failing
      </Button>
      <IconButton size="sm" icon={X} label="Dismiss the finding" onClick={dismiss} />
      {isOpen && (
        <Dialog
          title={description}
          description={observed}
          size="lg"
          onClose={() => setOpen(false)}
          footer={
            <>
              <Button onClick={dismiss}>Dismiss</Button>
              <Button variant="primary" onClick={file}>
                File as a failing feature
              </Button>
            </>
          }
        >
          <div className={styles.columns}>
            <ol className={styles.steps} aria-label="Steps">
              {steps.map((step, index) => (
                <li key={index} data-failed={index === rehearsal.failedStep || undefined}>
                  <VisibleText text={describeStep(step)} />
                </li>
              ))}
            </ol>
            <div className={styles.form}>
              <RehearsalView rehearsal={rehearsal} />
            </div>
          </div>
        </Dialog>
      )}
    </li>
  );
}
