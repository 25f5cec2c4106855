import { type ReactNode, useState } from 'react';
import { invoke, useQuery } from '../state/bridge';
import { Field, formatCount, FormDialog, Notice, Spinner, TextArea, TextField } from '../ui';
import { Activity, type Seen } from './Activity';
import styles from './Review.module.css';

interface PullRequestDialogProps {
  seen: Seen;
  onOpened: (outcome: { text: string; url: string }) => void;
  onClose: () => void;
}

export function PullRequestDialog({ seen, onOpened, onClose }: PullRequestDialogProps): ReactNode {
  const { project } = seen;
  const { data: draft, error } = useQuery('review.draftPullRequest', seen);
  const [edits, setEdits] = useState<{ title?: string; body?: string }>({});
  const [isBusy, setBusy] = useState(false);
  const { title = '', body = '' } = { ...draft, ...edits };
  async function open(): Promise<void> {
    setBusy(true);
    const { url, isNew } = await invoke('review.openPullRequest', { ...seen, title, body }).finally(() =>
      setBusy(false),
    );
    const text = isNew
      ? `Opened ${url}`
      : `Pushed. The branch has a pull request already, whose text is unchanged: ${url}`;
    onOpened({ text, url });
  }
  function close(): void {
    if (isBusy) void invoke('review.stop', { project });
    onClose();
  }
  return (
    <FormDialog
      title="Open a pull request"
      description={
        draft &&
        `Your own git pushes the branch to ${draft.remote}, with its hooks, and your gh opens the request.`
      }
      size="md"
      action="Push and open"
      isIncomplete={!draft || !title.trim()}
      onSubmit={open}
      onClose={close}
    >
      {error && <Notice tone="danger">{error}</Notice>}
      {!draft && !error && <Spinner label="Gathering the evidence" />}
      {draft && (
        <>
          <Field label="Title">
            <TextField
              value={title}
              onChange={(event) => setEdits({ ...edits, title: event.target.value })}
            />
          </Field>
          <div className={styles.body}>
            <Field label="Description">
              <TextArea value={body} onChange={(event) => setEdits({ ...edits, body: event.target.value })} />
            </Field>
          </div>
          {draft.unpushed > 0 && (
            <Notice tone="warning">
              The branch rests on {formatCount(draft.unpushed, 'commit')} of yours that {draft.remote} lacks.
              The push publishes that work too.
            </Notice>
          )}
        </>
      )}
      {isBusy && <Activity project={project} />}
    </FormDialog>
  );
}
