import { GitFork } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { WorktreeView } from '#shared/ipc/worktrees';
import { useProjectInfo } from '../state/app';
import { useAttempt } from '../state/attempt';
import { invoke, usePush, useQuery } from '../state/bridge';
import { useSessionView } from '../state/session-views';
import { Button, Notice, Spinner, VisibleText } from '../ui';
import { type SessionRef, useNewSession } from './session-actions';

/** Above the message box: that the session works in a worktree, where its work is, and how to take it. */
export function WorktreeNotice({ project, session }: { project: string; session?: string }): ReactNode {
  const next = useNewSession((projects) => projects[project]);
  if (session) return <Present key={session} project={project} session={session} />;
  if (!next) return null;
  return (
    <Notice icon={GitFork}>
      {next === 'copying' ? (
        <span>
          <Spinner /> Copying the project…
        </span>
      ) : (
        'This session gets a copy of your folder, with its own app and browser. Its work goes to a branch.'
      )}
    </Notice>
  );
}

function Present(ref: SessionRef): ReactNode {
  const isIdle = useSessionView(ref.project, ref.session, (view) => view.activity.kind === 'idle');
  const [changes, setChanges] = useState(0);
  usePush('worktree.changed', ({ project }) => project === ref.project && setChanges((count) => count + 1));
  const usersBranch = useProjectInfo(ref.project)?.branch;
  const { data: view, error: unreadable } = useQuery('worktree.view', ref, `${changes} ${usersBranch}`);
  const { error, isBusy, attempt } = useAttempt();
  if (!view) return unreadable && <Notice tone="danger">{unreadable}</Notice>;
  const action = (label: string, command: 'worktree.merge' | 'worktree.remove') => (
    <Button size="sm" disabled={isBusy} onClick={() => attempt(() => invoke(command, ref))}>
      {label}
    </Button>
  );
  const actions = isIdle && (
    <>
      {view.mergesInto && action(`Merge into ${view.mergesInto}`, 'worktree.merge')}
      {view.exists && action('Remove the worktree', 'worktree.remove')}
    </>
  );
  const problem = error ?? view.problem;
  return (
    <Notice
      icon={GitFork}
      tone={problem ? 'danger' : view.leftOut.length > 0 ? 'warning' : 'neutral'}
      actions={actions}
    >
      <p>
        <VisibleText text={problem ?? describe(view)} />
      </p>
    </Notice>
  );
}

function describe({ exists, branch, mergesInto, leftOut, keptIn }: WorktreeView): string {
  const work = mergesInto ? `Its work is on the branch ${branch}.` : 'Your folder has its work.';
  return [
    exists ? 'This session works in a worktree.' : 'This session’s next message makes its worktree.',
    branch && work,
    ...leftOut.map(({ path, reason }) => `Not committed: ${path} ${reason}.`),
    keptIn && `What no commit could hold is in ${keptIn}`,
  ]
    .filter(Boolean)
    .join(' ');
}
