import { Moon } from 'lucide-react';
import type { ReactNode } from 'react';
import { RUN_STATUSES } from '#shared/long-run';
import { showPane, usePaneShown } from '../state/layout';
import { Button, Notice } from '../ui';
import { useFollowRun, useRun } from './run-state';
import { RUN_TONES, RunControls } from './RunControls';
import { describeActivity } from './RunPanel';
import styles from './Run.module.css';

/** Above the message box, in the run's latest session, or anywhere after a crash. The Features pane says the same. */
export function RunNotice({ project, session }: { project: string; session: string | undefined }): ReactNode {
  const run = useRun(project);
  useFollowRun(project, run);
  const isPanelShown = usePaneShown('features');
  if (!run || isPanelShown) return null;
  const { status, reason, open, sessions } = run;
  if (status !== 'interrupted' && session !== (open ?? sessions.at(-1))?.id) return null;
  const actions =
    status === 'review' ? (
      <Button size="sm" variant="primary" onClick={() => showPane('features')}>
        See the list
      </Button>
    ) : (
      <RunControls project={project} run={run} />
    );
  const isRunning = status === 'running';
  return (
    <Notice
      tone={RUN_TONES[status]}
      icon={Moon}
      title={isRunning ? undefined : RUN_STATUSES[status]}
      actions={actions}
    >
      <span className={styles.brief}>
        {isRunning
          ? describeActivity(run)
          : (reason ?? (status === 'interrupted' && 'Relevo closed during a long run.'))}
      </span>
    </Notice>
  );
}
