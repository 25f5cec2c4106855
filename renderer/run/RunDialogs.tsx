import { Download } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { RunView } from '#shared/long-run';
import { pictureUrl } from '#shared/pictures';
import '#shared/report/report.css';
import { Report } from '#shared/report/Report.tsx';
import { invoke, useQuery } from '../state/bridge';
import { showToast } from '../state/toasts';
import { Button, Dialog, FormDialog, Notice, Spinner, TextArea } from '../ui';
import { LaneCountField } from './LaneCountField';
import { LimitFields, limitsIn } from './LimitFields';
import { NewRunDialog } from './NewRunDialog';
import { openRunDialog, resumeRun, useRun, useRunDialog } from './run-state';

const close = () => openRunDialog(undefined);

export function RunDialogs({ project }: { project: string }): ReactNode {
  const { open } = useRunDialog();
  const run = useRun(project);
  if (open === 'new') return <NewRunDialog project={project} onClose={close} />;
  if (open === 'report') return <ReportDialog project={project} version={run?.sessions.length} />;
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

function ReportDialog({ project, version }: { project: string; version?: number }): ReactNode {
  const { data: report, error } = useQuery('run.report', { project }, version);
  const save = () =>
    void invoke('run.saveReport', { project }).then((file) => file && showToast(`Saved to ${file}`));
  const footer = (
    <>
      <Button icon={Download} disabled={!report} onClick={save}>
        Save as HTML…
      </Button>
      <Button variant="primary" onClick={close}>
        Done
      </Button>
    </>
  );
  return (
    <Dialog title="Run report" size="lg" onClose={close} footer={footer}>
      {error && <Notice tone="danger">{error}</Notice>}
      {!error && !report && <Spinner label="Loading" />}
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must be able to scroll it */}
      <div tabIndex={0} style={{ outline: 0 }}>
        {report && <Report report={report} pictureUrl={pictureUrl} />}
      </div>
    </Dialog>
  );
}
