import { ChevronDown, Download, Ellipsis, Pencil, SquarePen, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { APP_ACTIONS } from '#shared/app-actions';
import { invoke } from '../state/bridge';
import { updateDraft, EMPTY_DRAFT } from '../state/drafts';
import { useSessionSummary } from '../state/sessions';
import {
  Button,
  Dialog,
  FormDialog,
  IconButton,
  Menu,
  MenuItem,
  MenuSeparator,
  Spacer,
  TextField,
  Toolbar,
  Tooltip,
} from '../ui';
import {
  exportSession,
  openSessionDialog,
  startNewSession,
  useSessionDialog,
  type SessionRef,
} from './session-actions';
import { SessionSearch } from './SessionSearch';
import styles from './Sessions.module.css';

const MAX_TITLE_CHARACTERS = 200;
const closeDialog = () => openSessionDialog(undefined);

export function SessionBar({
  project,
  session,
}: {
  project: string;
  session: string | undefined;
}): ReactNode {
  const title = useSessionSummary(project, session)?.title || 'New session';
  const { open } = useSessionDialog();
  return (
    <Toolbar>
      <Tooltip label="Switch or search sessions" shortcut={APP_ACTIONS.search_sessions.shortcut}>
        <Button
          variant="ghost"
          size="sm"
          className={styles.title}
          aria-label={`${title}: switch session`}
          onClick={() => openSessionDialog('search')}
        >
          <span className="truncate">{title}</span>
          <ChevronDown className="muted" />
        </Button>
      </Tooltip>
      <Spacer />
      {session && <SessionMenu project={project} session={session} />}
      <IconButton
        icon={SquarePen}
        label="New session"
        shortcut={APP_ACTIONS.new_session.shortcut}
        onClick={() => startNewSession(project)}
      />
      {open === 'search' && <SessionSearch project={project} onClose={closeDialog} />}
      {session && open === 'rename' && <RenameDialog project={project} session={session} title={title} />}
      {session && open === 'delete' && <DeleteDialog project={project} session={session} title={title} />}
    </Toolbar>
  );
}

function SessionMenu(ref: SessionRef): ReactNode {
  return (
    <Menu align="end" trigger={<IconButton icon={Ellipsis} label="Session options" />}>
      <MenuItem icon={Pencil} onSelect={() => openSessionDialog('rename')}>
        Rename…
      </MenuItem>
      <MenuItem icon={Download} onSelect={() => void exportSession(ref)}>
        Export as Markdown…
      </MenuItem>
      <MenuSeparator />
      <MenuItem icon={Trash2} danger onSelect={() => openSessionDialog('delete')}>
        Delete…
      </MenuItem>
    </Menu>
  );
}

function RenameDialog({ title, ...ref }: SessionRef & { title: string }): ReactNode {
  const rename = (form: HTMLFormElement) =>
    invoke('session.rename', { ...ref, title: new FormData(form).get('title') as string });
  return (
    <FormDialog title="Rename session" action="Rename" onSubmit={rename} onClose={closeDialog}>
      <TextField
        name="title"
        aria-label="Title"
        defaultValue={title}
        required
        pattern=".*\S.*"
        maxLength={MAX_TITLE_CHARACTERS}
      />
    </FormDialog>
  );
}

function DeleteDialog({ title, ...ref }: SessionRef & { title: string }): ReactNode {
  async function remove() {
    await invoke('session.delete', ref);
    updateDraft(ref.project, () => EMPTY_DRAFT, ref.session);
    closeDialog();
    startNewSession(ref.project);
  }
  return (
    <Dialog
      title="Delete this session?"
      description={`The conversation “${title}” is deleted for good. The project's files stay as they are.`}
      onClose={closeDialog}
      footer={
        <>
          <Button onClick={closeDialog}>Cancel</Button>
          <Button variant="danger" onClick={() => void remove()}>
            Delete session
          </Button>
        </>
      }
    />
  );
}
