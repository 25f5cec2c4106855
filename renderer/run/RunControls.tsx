import { FileText, GitBranch, Pause, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunStatus, RunView } from '#shared/long-run';
import { usePermissions } from '../actions/permission-state';
import { useProjectInfo } from '../state/app';
import { useAttempt } from '../state/attempt';
import { invoke } from '../state/bridge';
import { showError } from '../state/toasts';
import { Button, type Tone } from '../ui';
import { openRunDialog, resumeRun } from './run-state';

export const RUN_TONES: Record<RunStatus, Tone> = {
  running: 'accent',
  elsewhere: 'accent',
  interrupted: 'warning',
  review: 'accent',
  paused: 'neutral',
  limit: 'warning',
  parked: 'warning',
  blocked: 'warning',
  failed: 'danger',
  done: 'success',
  reopened: 'neutral',
};

interface RunControlsProps {
  project: string;
  run: RunView;
}

/** The way on from where the run stands, and its report. */
export function RunControls({ project, run: { status, sessions } }: RunControlsProps): ReactNode {
  const isAuto = usePermissions(project)?.mode === 'auto';
  const keepsMode = useProjectInfo(project)?.isSample || isAuto;
  const { isBusy, attempt } = useAttempt();
  const press = (work: () => Promise<void>) => () => attempt(() => work().catch(showError));
  if (status === 'running') {
    return (
      <Button size="sm" icon={Pause} busy={isBusy} onClick={press(() => invoke('run.pause', { project }))}>
        Pause
      </Button>
    );
  }
  const canResume = !['done', 'parked', 'elsewhere'].includes(status);
  const resume = status === 'limit' ? () => openRunDialog('limits') : press(() => resumeRun(project));
  return (
    <>
      {sessions.length > 0 && status !== 'review' && (
        <Button size="sm" icon={FileText} onClick={() => openRunDialog('report')}>
          Report
        </Button>
      )}
      {(status === 'done' || status === 'parked') && sessions.some(({ commit }) => commit) && (
        <Button size="sm" variant="primary" icon={GitBranch} onClick={() => openRunDialog('branch')}>
          Review
        </Button>
      )}
      {canResume && (
        <Button size="sm" variant="primary" icon={Play} busy={isBusy} onClick={resume}>
          {status === 'review' ? 'Start building' : 'Resume'}
          {keepsMode ? '' : ' in Auto'}
          {status === 'limit' ? '…' : ''}
        </Button>
      )}
    </>
  );
}
