import { ListTodo } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Mode } from '#shared/permissions';
import type { SessionView } from '#shared/session-view/view';
import { invoke } from '../state/bridge';
import { focusMessageBox } from '../state/drafts';
import { useSessionView } from '../state/session-views';
import { Button, Notice, Tooltip } from '../ui';
import { MODE_OPTIONS } from './modes';
import { usePermissions } from './permission-state';

const ACCEPTANCE = 'I accept the plan. Carry it out.';

/** Whether the last turn ended with a reply that the model wrote knowing that it could only plan. */
function endsInPlan({ activity, outcome, log }: SessionView): boolean {
  if (activity.kind !== 'idle' || outcome?.status !== 'done') return false;
  const told = log.flatMap((event) => (event.type === 'notice' ? (event.keys ?? []) : []));
  return told.findLast((key) => key.startsWith('mode:')) === 'mode:read-only';
}

/** Takes a plan from the read-only mode into one that can carry it out. */
export function PlanOffer({ project, session }: { project: string; session: string }): ReactNode {
  const state = usePermissions(project);
  const isPlanning = state?.mode === 'read-only' && state.trusted;
  const hasPlan = useSessionView(project, session, (view) => isPlanning && endsInPlan(view));
  if (!hasPlan) return null;

  async function accept(mode: Mode): Promise<void> {
    await invoke('permissions.setMode', { project, mode });
    await invoke('session.send', { project, session, text: ACCEPTANCE, attachments: [] });
    focusMessageBox();
  }
  const choices = MODE_OPTIONS.filter(({ value }) => value !== 'read-only').map((mode) => (
    <Tooltip key={mode.value} label={mode.description}>
      <Button size="sm" onClick={() => void accept(mode.value)}>
        Accept in {mode.label}
      </Button>
    </Tooltip>
  ));
  return (
    <Notice tone="accent" icon={ListTodo} title="Carry out this plan?" actions={choices}>
      Choose a mode for the work, or write what should be different.
    </Notice>
  );
}
