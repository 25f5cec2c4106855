import { MessageCircleQuestion } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Question } from '#shared/permissions';
import { invoke } from '../state/bridge';
import { focusMessageBox } from '../state/drafts';
import { useActiveSession } from '../state/sessions';
import { Button, Markdown, TextField } from '../ui';
import { OtherSession } from './OtherSession';
import { usePermissions } from './permission-state';
import styles from './Actions.module.css';

/** The open question of the session on screen, if it has one. */
export function QuestionCard({ project }: { project: string }): ReactNode {
  const session = useActiveSession(project);
  const question = usePermissions(project)?.questions.find(({ sessionId }) => sessionId === session);
  return question && <QuestionForm key={question.id} project={project} question={question} />;
}

export function QuestionForm({ project, question }: { project: string; question: Question }): ReactNode {
  const [text, setText] = useState('');
  const { id, options = [] } = question;
  function reply(answer?: string): void {
    focusMessageBox();
    void invoke('permissions.answerQuestion', { project, id, answer });
  }
  return (
    <article className={styles.card} aria-label="Question">
      <header>
        <MessageCircleQuestion color="var(--accent-fg)" />
        <strong>The agent asks</strong>
      </header>
      <OtherSession project={project} session={question.sessionId} />
      <div className={styles.preview}>
        <Markdown text={question.question} />
        {options.map((option, index) => (
          <Button key={index} className={styles.option} onClick={() => reply(option)}>
            {option}
          </Button>
        ))}
      </div>
      <form
        className={styles.row}
        onSubmit={(event) => {
          event.preventDefault();
          if (text.trim()) reply(text.trim());
        }}
      >
        <TextField
          aria-label="Your answer"
          placeholder={options.length > 0 ? 'Something else' : 'Your answer'}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <Button type="submit" variant="primary" disabled={!text.trim()}>
          Answer
        </Button>
        <Button variant="ghost" onClick={() => reply()}>
          Skip
        </Button>
      </form>
    </article>
  );
}
