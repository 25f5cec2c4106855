import { MessageCircleQuestion } from 'lucide-react';
import { type ReactNode, type SubmitEvent, useState } from 'react';
import type { FeatureRow } from '#shared/features';
import { useAttempt } from '../state/attempt';
import { invoke, useQuery } from '../state/bridge';
import { updateDraft, useDraftAt } from '../state/drafts';
import { showToast } from '../state/toasts';
import { Button, Dialog, formatCount, matchesShortcut, Notice, TextArea, VisibleText } from '../ui';
import styles from './ParkedQuestion.module.css';

interface ParkedQuestionProps {
  project: string;
  featureKey: string;
  question: string | undefined;
  title: string;
}

/** Why a feature is parked, with a field for the answer. */
export function ParkedQuestion({
  project,
  featureKey: key,
  question,
  title,
}: ParkedQuestionProps): ReactNode {
  // Kept like a message's draft, so that a look at another feature loses none of it.
  const draftKey = `answer:${project}:${key}`;
  const { text } = useDraftAt(draftKey);
  const setText = (typed: string) => updateDraft(project, () => ({ text: typed }), draftKey);
  const { error, isBusy, attempt } = useAttempt();
  const hasAnswer = text.trim() !== '';

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    attempt(async () => {
      await invoke('features.unpark', { project, key, answer: text });
      setText('');
      if (hasAnswer) showToast('The feature’s next session gets your answer.');
    });
  }

  return (
    <form className={styles.question} aria-label={title} onSubmit={submit}>
      <header>
        <MessageCircleQuestion />
        <strong>
          <VisibleText text={title} />
        </strong>
      </header>
      <p>{question}</p>
      <TextArea
        aria-label="Your answer"
        placeholder="Your answer. It is stored as text, so put passwords and keys under Secrets."
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={(event) => {
          if (hasAnswer && matchesShortcut(event.nativeEvent, 'Mod+Enter'))
            event.currentTarget.form?.requestSubmit();
        }}
      />
      {error && <Notice tone="danger">{error}</Notice>}
      <Button type="submit" size="sm" variant={hasAnswer ? 'primary' : 'secondary'} busy={isBusy}>
        {hasAnswer ? 'Answer and unpark' : 'Unpark'}
      </Button>
    </form>
  );
}

/** Above the list: the way to every parked feature's question. */
export function ParkedNotice({ project, rows }: { project: string; rows: FeatureRow[] }): ReactNode {
  const parked = rows.filter(({ status }) => status === 'parked');
  return parked.length > 0 && <Questions project={project} parked={parked} />;
}

function Questions({ project, parked }: { project: string; parked: FeatureRow[] }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const actions = (
    <Button size="sm" onClick={() => setOpen(true)}>
      Answer…
    </Button>
  );
  return (
    <>
      <Notice tone="accent" icon={MessageCircleQuestion} actions={actions}>
        {formatCount(parked.length, 'parked feature')} {parked.length === 1 ? 'waits' : 'wait'} for your
        answer.
      </Notice>
      {isOpen && (
        <Dialog
          title="Parked features"
          description="An answer goes to the sessions that work on that feature, and to no other."
          size="md"
          onClose={() => setOpen(false)}
        >
          <div className={styles.list}>
            {parked.map((row) => (
              <RowQuestion key={row.key} project={project} row={row} />
            ))}
          </div>
        </Dialog>
      )}
    </>
  );
}

function RowQuestion({
  project,
  row: { key, description },
}: {
  project: string;
  row: FeatureRow;
}): ReactNode {
  const { data, error } = useQuery('features.detail', { project, key });
  return (
    <ParkedQuestion project={project} featureKey={key} title={description} question={data?.parked ?? error} />
  );
}
