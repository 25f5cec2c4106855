import { type ReactNode, useState } from 'react';
import type { RunView } from '#shared/long-run';
import { BranchReviewDialog } from '../review/BranchReviewDialog';
import { invoke } from '../state/bridge';
import { FormDialog, TextArea } from '../ui';
import { LaneCountField } from './LaneCountField';
import { LimitFields, limitsIn } from './LimitFields';
import { NewRunDialog } from './NewRunDialog';
import { ReportDialog } from './ReportDialog';
import { openRunDialog, resumeRun, useRun, useRunDialog } from './run-state';

const close = () => openRunDialog(undefined);

export function RunDialogs({ project }: { project: string }): ReactNode {
  const { open, startedAt } = useRunDialog();
  const run = useRun(project);
  if (open === 'new') return <NewRunDialog project={project} onClose={close} />;
  if (open === 'report') return <ReportDialog project={project} run={startedAt} />;
  if (open === 'branch') {
    const version = [run?.status, run?.reason, run?.sessions.length].join();
    const isRunning = run?.status === 'running' || run?.status === 'elsewhere';
    return <BranchReviewDialog {...{ project, version, isRunning }} run={startedAt} onClose={close} />;
  }
  if (open === 'note' && run) return <NoteDialog project={project} run={run} />;
  return open === 'limits' && run && <ResumeDialog project={project} run={run} />;
}

function ResumeDialog({ project, run }: { project: string; run: RunView }): ReactNode {
  const [laneCount, setLaneCount] = useState(run.laneCount);
  return (
    <FormDialog
      title="Resume the run"
      description="The limits count from now."
      size="md"
      action="Resume"
      onSubmit={(form) => resumeRun(project, limitsIn(form), laneCount)}
      onClose={close}
    >
      <LimitFields limits={run.limits} />
      {!run.inPlace && <LaneCountField count={laneCount} onChange={setLaneCount} />}
    </FormDialog>
  );
}

function NoteDialog({ project, run }: { project: string; run: RunView }): ReactNode {
  const [text, setText] = useState(run.note);
  return (
    <FormDialog
      title="A note for the next session"
      description="That session alone reads it. Put what should always hold in AGENTS.md."
      action="Leave the note"
      onSubmit={() => invoke('run.leaveNote', { project, text })}
      onClose={close}
    >
      <TextArea aria-label="Note" value={text} onChange={(event) => setText(event.target.value)} />
    </FormDialog>
  );
}
