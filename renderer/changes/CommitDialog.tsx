import { useState, type ReactNode } from 'react';
import { errorMessage } from '#shared/error-message';
import type { FileChange, LeftOut } from '#shared/ipc/changes';
import { USER_CHECKOUT } from '#shared/ipc/checkouts';
import { useProjectInfo } from '../state/app';
import { invoke, useQuery } from '../state/bridge';
import { useShownCheckout } from '../state/checkouts';
import { showError, showToast } from '../state/toasts';
import { Button, Dialog, formatCount, matchesShortcut, Notice, Spinner, TextArea } from '../ui';
import { FileLabel } from './FileSection';
import styles from './Changes.module.css';

interface CommitDialogProps {
  project: string;
  /** The files that start out ticked. */
  suggested: FileChange[];
  onClose: () => void;
}

function explain(leftOut: LeftOut[]): string {
  return `Not committed: ${leftOut.map(({ path, reason }) => `${path} ${reason}`).join('; ')}.`;
}

export function CommitDialog({ project, suggested, onClose }: CommitDialogProps): ReactNode {
  const checkout = useShownCheckout(project).id;
  const branch = useProjectInfo(project)?.branch;
  const { data: list, error: listError } = useQuery('changes.list', { project, checkout, range: {} });
  const [ticked, setTicked] = useState(() => new Set(suggested.map(({ path }) => path)));
  const [message, setMessage] = useState('');
  const [attempt, setAttempt] = useState<{ isBusy?: boolean; error?: string }>({});

  const refused = new Set(list?.uncommittable.map(({ path }) => path));
  const files = list?.files.filter(({ path }) => !refused.has(path));
  const paths = files?.map(({ path }) => path).filter((path) => ticked.has(path)) ?? [];
  const isReady = paths.length > 0 && message.trim() !== '' && !attempt.isBusy;
  const error = attempt.error ?? listError;

  async function commit() {
    setAttempt({ isBusy: true });
    try {
      const { commit: id, leftOut } = await invoke('changes.commit', { project, checkout, message, paths });
      if (!id)
        throw new Error(leftOut.length > 0 ? explain(leftOut) : 'These files have no changes any more.');
      showToast(`Committed as ${id.slice(0, 7)}.`);
      if (leftOut.length > 0) showError(explain(leftOut));
      onClose();
    } catch (failure) {
      setAttempt({ error: errorMessage(failure) });
    }
  }

  return (
    <Dialog
      title={branch && checkout === USER_CHECKOUT ? `Commit to ${branch}` : 'Commit'}
      description="Hooks and signing do not run. For those, commit in the terminal."
      size="md"
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" busy={attempt.isBusy} disabled={!isReady} onClick={() => void commit()}>
            Commit {formatCount(paths.length, 'file')}
          </Button>
        </>
      }
    >
      <TextArea
        aria-label="Commit message"
        placeholder="What changed, and why"
        value={message}
        onChange={(event) => setMessage(event.target.value)}
        onKeyDown={(event) => isReady && matchesShortcut(event, 'Mod+Enter') && void commit()}
      />
      {!list && !error && <Spinner label="Reading the changes" />}
      {list?.files.length === 0 && <p className="muted">Everything is committed.</p>}
      <ul className={styles.choices} aria-label="Files to commit">
        {files?.map((file) => (
          <li key={file.path}>
            <label>
              <input
                type="checkbox"
                checked={ticked.has(file.path)}
                onChange={() => setTicked(ticked.symmetricDifference(new Set([file.path])))}
              />
              <FileLabel file={file} />
            </label>
          </li>
        ))}
      </ul>
      {list && refused.size > 0 && <Notice>{explain(list.uncommittable)}</Notice>}
      {error && <Notice tone="danger">{error}</Notice>}
    </Dialog>
  );
}
