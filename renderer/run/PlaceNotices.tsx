import { GitBranch } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunView } from '#shared/long-run';
import { useProjectInfo } from '../state/app';
import { Notice, VisibleText } from '../ui';
import { isDriven } from './lanes';
import styles from './Run.module.css';

/** Whether the user's folder lacks what has landed. Once the run has stopped, its reason says that. */
function useIsBehind(project: string, run: RunView): boolean {
  const shown = useProjectInfo(project)?.branch;
  const hasLeft = shown !== run.branch && run.sessions.some(({ commit }) => commit);
  return isDriven(run) && (run.inTheWay !== undefined || hasLeft);
}

export function usePlaceNoticeCount(project: string, run: RunView): number {
  return run.notices.length + (useIsBehind(project, run) ? 1 : 0);
}

/** Where the run works otherwise than it was asked to, and why the user's folder does not show its work. */
export function PlaceNotices({ project, run }: { project: string; run: RunView }): ReactNode {
  const { notices, branch, inTheWay, features } = run;
  const isBehind = useIsBehind(project, run);
  if (notices.length === 0 && !isBehind) return null;
  const hasParked = run.sessions.some(({ result }) => result === 'parked');
  const count = features && `, where ${features.passing} of ${features.total} features pass`;
  return (
    <div className={styles.notices}>
      {isBehind && (
        <Notice tone="warning" icon={GitBranch} title="Your folder is behind the run">
          <p>
            The work lands on <code>{branch}</code>
            {count}.{hasParked && ' A parked feature’s question shows once your folder has its list.'}{' '}
            {inTheWay === undefined ? (
              <>
                To follow it, run <code>git switch {branch}</code>.
              </>
            ) : (
              <>
                Changes of yours are in the way (<VisibleText text={inTheWay} />
                ). Run <code>git stash -u</code>, and the folder follows at the next landing. Or commit them,
                and run <code>git merge {branch}</code> when the run has ended.
              </>
            )}
          </p>
        </Notice>
      )}
      {notices.map((text) => (
        <Notice key={text} tone="warning">
          <VisibleText text={text} />
        </Notice>
      ))}
    </div>
  );
}
