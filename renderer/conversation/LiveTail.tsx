import { useEffect, useState, type ReactNode } from 'react';
import type { Activity } from '#shared/events';
import { formatDuration } from '#shared/format';
import { summarizeCall } from '#shared/session-view/call-summary';
import type { StreamedPart } from '#shared/session-view/view';
import { stopTurn, type SessionRef } from '../sessions/session-actions';
import { useProjectInfo } from '../state/app';
import { invoke } from '../state/bridge';
import { useSessionView } from '../state/session-views';
import { Button, Markdown, Notice, Spinner } from '../ui';
import styles from './Rows.module.css';

const SECOND_MS = 1000;
const LABELS = {
  thinking: 'Thinking',
  tools: 'Working',
  testing: 'Running the project’s tests',
  compacting: 'Compacting the context',
};

/** The end of a running conversation: the reply as it streams in, and what is being waited for. */
export function LiveTail(ref: SessionRef): ReactNode {
  const stream = useSessionView(ref.project, ref.session, (view) => view.stream);
  const activity = useSessionView(ref.project, ref.session, (view) => view.activity);
  const needsUser = useProjectInfo(ref.project)?.status === 'needs_user';
  if (activity.kind === 'idle') return null;
  if (activity.kind === 'retrying') return <Retry key={activity.atMs} {...ref} retry={activity} />;
  const label = activity.kind !== 'compacting' && needsUser ? 'Waiting for you' : LABELS[activity.kind];
  return (
    <>
      {stream.map((part) => (
        <Streamed key={part.index} {...part} />
      ))}
      <Status key={label} label={label} />
    </>
  );
}

function Streamed({ kind, text }: StreamedPart): ReactNode {
  if (kind === 'tool_call') {
    return <p className={styles.status}>{summarizeCall({ name: text, input: {} }).verb}…</p>;
  }
  return (
    <div className={styles.row} data-kind="text">
      <div className={kind === 'thinking' ? styles.thought : undefined}>
        <Markdown text={text} />
      </div>
    </div>
  );
}

/** The time when the component appeared, and the time now, to the second. */
function useClock(): { startMs: number; nowMs: number } {
  const [startMs] = useState(Date.now);
  const [nowMs, setNowMs] = useState(startMs);
  useEffect(() => {
    const timer = setInterval(() => setNowMs(Date.now()), SECOND_MS);
    return () => clearInterval(timer);
  }, []);
  return { startMs, nowMs };
}

function Status({ label }: { label: string }): ReactNode {
  const { startMs, nowMs } = useClock();
  return (
    <p className={styles.status}>
      <Spinner />
      <output>{label}</output>
      {nowMs > startMs && <span>{formatDuration(nowMs - startMs)}</span>}
    </p>
  );
}

function Retry({
  retry,
  ...ref
}: SessionRef & { retry: Extract<Activity, { kind: 'retrying' }> }): ReactNode {
  const { nowMs } = useClock();
  const actions = (
    <>
      <Button size="sm" onClick={() => void invoke('session.continue', ref)}>
        Retry now
      </Button>
      <Button size="sm" variant="ghost" onClick={() => void stopTurn(ref)}>
        Cancel
      </Button>
    </>
  );
  return (
    <div className={styles.row} data-kind="ending">
      <Notice
        tone="warning"
        title={`Retry ${retry.attempt} in ${formatDuration(retry.atMs - nowMs)}`}
        actions={actions}
      >
        {retry.cause}
      </Notice>
    </div>
  );
}
