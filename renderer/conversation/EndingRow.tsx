import { CircleStop } from 'lucide-react';
import type { ReactNode } from 'react';
import type { TurnOutcome } from '#shared/events';
import type { SessionRef } from '../sessions/session-actions';
import { openSettings } from '../state/app';
import { invoke } from '../state/bridge';
import { useSessionView } from '../state/session-views';
import { useSessionSummary } from '../state/sessions';
import { Button, Notice } from '../ui';

interface EndingRowProps extends SessionRef {
  ending: TurnOutcome & { key: string };
  canContinue: boolean;
}

/** Why a turn ended early and, while that is the last word, the ways on. */
export function EndingRow({ ending, canContinue, ...ref }: EndingRowProps): ReactNode {
  const isLast = useSessionView(
    ref.project,
    ref.session,
    (view) => view.activity.kind === 'idle' && view.items.at(-1)?.key === ending.key,
  );
  // A long run resumes its own sessions, so that they count against its limits.
  const isOfARun = useSessionSummary(ref.project, ref.session)?.kind === 'build';
  const hasFailed = ending.status === 'failed';
  const actions = isLast && canContinue && !isOfARun && (
    <>
      <Button size="sm" onClick={() => void invoke('session.continue', ref)}>
        {hasFailed ? 'Try again' : 'Continue'}
      </Button>
      {hasFailed && !ending.brokeSuite && (
        <Button size="sm" variant="ghost" onClick={() => openSettings()}>
          Model settings
        </Button>
      )}
    </>
  );
  if (ending.status === 'interrupted') {
    return (
      <Notice icon={CircleStop} actions={actions}>
        {ending.text || 'Stopped.'}
      </Notice>
    );
  }
  return (
    <Notice
      tone={hasFailed ? 'danger' : 'warning'}
      title={hasFailed ? 'The turn failed' : 'A limit was reached'}
      actions={actions}
    >
      {ending.text}
    </Notice>
  );
}
