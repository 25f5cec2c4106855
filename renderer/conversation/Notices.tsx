// What stands between the conversation and the message box.
import { CassetteTape, Clock, History, KeyRound, ShieldQuestionMark } from 'lucide-react';
import type { ReactNode } from 'react';
import { SAMPLE_NOTICE } from '#shared/long-run';
import { undoableRewind } from '#shared/session-view/rewind';
import { returnToDraft, type SessionRef } from '../sessions/session-actions';
import { openSettings, useProjectInfo } from '../state/app';
import { invoke } from '../state/bridge';
import { useModels } from '../state/models';
import { useSessionView } from '../state/session-views';
import { useSessionSummary } from '../state/sessions';
import { Button, formatCount, Notice } from '../ui';
import { useEditsGuard } from './use-edits-guard';
import styles from './Conversation.module.css';

function action(label: string, onClick: () => unknown): ReactNode {
  return (
    <Button size="sm" onClick={onClick}>
      {label}
    </Button>
  );
}

export function SetupNotices({ project }: { project: string }): ReactNode {
  const hasKey = useModels(({ problem }) => problem === undefined);
  const { trusted: isTrusted, isSample } = useProjectInfo(project) ?? {};
  if (isSample) return <Notice icon={CassetteTape}>{SAMPLE_NOTICE}</Notice>;
  return (
    <>
      {!hasKey && (
        <Notice tone="warning" icon={KeyRound} actions={action('Add a key', () => openSettings('providers'))}>
          The agent needs an API key, or a local model.
        </Notice>
      )}
      {!isTrusted && (
        <Notice
          icon={ShieldQuestionMark}
          actions={action('Trust it', () => invoke('app.trustProject', { project }))}
        >
          The agent can only read this folder.
        </Notice>
      )}
    </>
  );
}

export function SessionNotices(ref: SessionRef): ReactNode {
  const { project, session } = ref;
  const isIdle = useSessionView(project, session, (view) => view.activity.kind === 'idle');
  const isCutOff = useSessionView(project, session, (view) => view.items.length > 0 && !view.outcome);
  const rewind = useSessionView(project, session, undoableRewind);
  const summary = useSessionSummary(project, session);
  const { guard, question } = useEditsGuard(ref);
  // A long run offers to resume its own sessions.
  const isUnfinished = summary?.unfinished && summary.kind !== 'build';
  return (
    <>
      {isIdle && isCutOff && isUnfinished && (
        <Notice tone="accent" actions={action('Continue', () => invoke('session.continue', ref))}>
          Relevo closed during this turn.
        </Notice>
      )}
      {isIdle && rewind && (
        <Notice
          icon={History}
          actions={action('Undo rewind', () => guard(() => invoke('session.undoRewind', ref)))}
        >
          {rewind === 'both' ? 'Files and conversation' : rewind === 'files' ? 'Files' : 'Conversation'}{' '}
          rewound.
        </Notice>
      )}
      {question}
      <Queue {...ref} />
    </>
  );
}

function Queue(ref: SessionRef): ReactNode {
  const queue = useSessionView(ref.project, ref.session, (view) => view.queue);
  if (queue.length === 0) return null;
  const takeBack = async () => returnToDraft(ref, await invoke('session.unqueue', ref));
  return (
    <Notice icon={Clock} title="Queued for the next step" actions={action('Edit', takeBack)}>
      {queue.map(({ text, attachments }, index) => (
        <p key={index} className={styles.queued}>
          {text || formatCount(attachments.length, 'attachment')}
        </p>
      ))}
    </Notice>
  );
}
