import { type ReactNode, useState } from 'react';
import type { AppCommands } from '#shared/existing-app';
import { ExploreDialog } from '../qa/ExploreDialog';
import { invoke, useQuery } from '../state/bridge';
import { Dialog, FormDialog, Notice } from '../ui';
import { CommandFields } from './CommandFields';
import { openAppDialog, useAppDialog } from './dialogs';

const close = () => openAppDialog(undefined);

export function AppDialogs({ project }: { project: string }): ReactNode {
  const { open } = useAppDialog();
  if (open === 'cover') return <CoverDialog project={project} />;
  return open === 'commands' && <CommandsDialog project={project} />;
}

function Unreadable({ title, error }: { title: string; error?: string }): ReactNode {
  if (!error) return null;
  return (
    <Dialog title={title} onClose={close}>
      <Notice tone="danger">{error}</Notice>
    </Dialog>
  );
}

function CoverDialog({ project }: { project: string }): ReactNode {
  const { data: readiness, error } = useQuery('recorder.readiness', { project });
  if (!readiness) return <Unreadable title="Cover this app" error={error} />;
  return <ExploreDialog project={project} kind="cover" readiness={readiness} onClose={close} />;
}

function CommandsDialog({ project }: { project: string }): ReactNode {
  const { data: commands, error } = useQuery('setup.commands', { project });
  if (!commands) return <Unreadable title="Start and test commands" error={error} />;
  return <CommandsForm project={project} commands={commands} />;
}

function CommandsForm({
  project,
  commands: { saved, found },
}: {
  project: string;
  commands: AppCommands;
}): ReactNode {
  const [values, setValues] = useState({
    start: found.start?.command ?? saved.start,
    suite: found.suite?.command ?? saved.suite,
  });
  return (
    <FormDialog
      title="Start and test commands"
      description="They are saved in .relevo/project.json. Work that makes the tests fail does not count as done."
      size="md"
      action="Save"
      onSubmit={() => invoke('setup.answer', { project, ...values })}
      onClose={close}
    >
      <CommandFields
        values={values}
        found={found}
        onChange={(changes) => setValues({ ...values, ...changes })}
      />
    </FormDialog>
  );
}
