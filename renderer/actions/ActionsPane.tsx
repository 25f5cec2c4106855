import { useEffect, type ReactNode } from 'react';
import { showPane } from '../state/layout';
import { useActiveSession } from '../state/sessions';
import { formatCount } from '../ui';
import { ApprovalCard } from './ApprovalCard';
import { DecisionList } from './DecisionList';
import { ModeSwitch } from './ModeSwitch';
import { usePermissions } from './permission-state';
import { QuestionForm } from './QuestionCard';
import styles from './Actions.module.css';

export function ActionsPane({ project }: { project: string }): ReactNode {
  const state = usePermissions(project);
  const session = useActiveSession(project);
  const approvals = state?.approvals ?? [];
  // The question of the session on screen is in its conversation.
  const questions = state?.questions.filter(({ sessionId }) => sessionId !== session) ?? [];
  const waiting = [...questions, ...approvals];
  const newest = waiting.at(-1)?.id;
  useEffect(() => {
    if (newest) showPane('actions');
  }, [newest]);

  return (
    <div className={styles.pane}>
      {state && <ModeSwitch project={project} state={state} />}
      <output className="visually-hidden">
        {newest && `${formatCount(waiting.length, 'request')} waiting for you`}
      </output>
      {newest && (
        <div className={styles.waiting}>
          {approvals.map((approval, index) => (
            <ApprovalCard key={approval.id} project={project} approval={approval} isFirst={index === 0} />
          ))}
          {questions.map((question) => (
            <QuestionForm key={question.id} project={project} question={question} />
          ))}
        </div>
      )}
      <DecisionList project={project} session={session} />
    </div>
  );
}
