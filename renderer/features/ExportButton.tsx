import { FolderOutput } from 'lucide-react';
import { type ReactNode, type SubmitEvent, useId, useState } from 'react';
import type { ExportedSuite } from '#shared/ipc/export';
import { useAttempt } from '../state/attempt';
import { invoke } from '../state/bridge';
import { Button, CodeBlock, Dialog, Field, IconButton, Notice, TextField } from '../ui';
import styles from './Features.module.css';

const COMMANDS = 'npm install\nnpx playwright install chromium\nnpx playwright test';
const MAX_LISTED = 5;

export function ExportButton({ project }: { project: string }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <IconButton size="sm" icon={FolderOutput} label="Export to Playwright" onClick={() => setOpen(true)} />
      {isOpen && <ExportDialog project={project} onClose={() => setOpen(false)} />}
    </>
  );
}

function ExportDialog({ project, onClose }: { project: string; onClose: () => void }): ReactNode {
  const form = useId();
  const [folder, setFolder] = useState('relevo-tests');
  const [suite, setSuite] = useState<ExportedSuite>();
  const { isBusy, error, attempt } = useAttempt();

  function write(event: SubmitEvent): void {
    event.preventDefault();
    setSuite(undefined);
    attempt(() => invoke('export.write', { project, folder }).then(setSuite));
  }

  const footer = (
    <>
      <Button onClick={onClose}>{suite ? 'Done' : 'Cancel'}</Button>
      <Button
        variant={suite ? undefined : 'primary'}
        type="submit"
        form={form}
        busy={isBusy}
        disabled={!folder.trim()}
      >
        {suite ? 'Export again' : 'Export'}
      </Button>
    </>
  );
  return (
    <Dialog
      title="Export to Playwright"
      description="Writes a test for each feature, as a project that runs anywhere without Relevo."
      size="md"
      onClose={onClose}
      footer={footer}
    >
      <form id={form} className={styles.form} onSubmit={write}>
        <Field label="Folder" hint="In this project, or a whole path." error={error}>
          <TextField mono value={folder} onChange={(event) => setFolder(event.target.value)} />
        </Field>
        {suite && <Exported suite={suite} />}
      </form>
    </Dialog>
  );
}

function Exported({ suite: { tests, unusable, secrets } }: { suite: ExportedSuite }): ReactNode {
  return (
    <>
      <output>
        Exported {tests} {tests === 1 ? 'test' : 'tests'}. In that folder, run:
      </output>
      <CodeBlock code={COMMANDS} />
      {secrets.length > 0 && (
        <p className="muted">
          Secrets are not exported. Set {secrets.map((name) => `RELEVO_SECRET_${name}`).join(', ')} first.
        </p>
      )}
      {unusable.length > 0 && (
        <Notice tone="warning" title={`${unusable.length} will fail for want of a usable check`}>
          {unusable.slice(0, MAX_LISTED).map(({ title, cause }, index) => (
            <p key={index}>
              {title}: {cause}
            </p>
          ))}
          {unusable.length > MAX_LISTED && <p>And {unusable.length - MAX_LISTED} more.</p>}
        </Notice>
      )}
    </>
  );
}
