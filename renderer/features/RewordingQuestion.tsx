import { PencilLine } from 'lucide-react';
import type { ReactNode } from 'react';
import type { FeatureRow, Rewording, Wording } from '#shared/features';
import { Button, formatCount, Notice, VisibleText } from '../ui';
import styles from './Features.module.css';

interface QuestionProps {
  rewording: Rewording;
  feature: Wording;
  onKeep: () => void;
  onReopen: () => void;
}

export function RewordingQuestion({ rewording, feature, onKeep, onReopen }: QuestionProps): ReactNode {
  const { before, isRewrite } = rewording;
  const hasOtherSteps = before.steps.join('\n') !== feature.steps.join('\n');
  return (
    <Notice tone="warning" icon={PencilLine} title="Does the check still cover this feature?">
      <div className={styles.question}>
        <p>
          It was accepted for “<VisibleText text={before.description} />”
          {!hasOtherSteps ? '.' : before.steps.length > 0 ? ', with these steps:' : ', with no steps.'}
        </p>
        {hasOtherSteps && before.steps.length > 0 && (
          <ol className={styles.steps}>
            {before.steps.map((step, index) => (
              <li key={index}>
                <VisibleText text={step} />
              </li>
            ))}
          </ol>
        )}
        <p className="muted">
          {isRewrite
            ? 'The feature does not count as proven until you say so, or a run has checked it again.'
            : 'The change is small, so the check counts meanwhile.'}
        </p>
        <div className={styles.line}>
          <Button size="sm" onClick={onKeep}>
            Yes, keep the check
          </Button>
          <Button size="sm" onClick={onReopen}>
            No, prove it anew…
          </Button>
        </div>
      </div>
    </Notice>
  );
}

/** Above the list, it leads to the first feature that has the question. */
export function RewordedNotice({
  rows,
  onOpen,
}: {
  rows: FeatureRow[];
  onOpen: (key: string) => void;
}): ReactNode {
  const reworded = rows.filter(({ caveat }) => caveat === 'reworded');
  const [first] = reworded;
  if (!first) return null;
  const review = (
    <Button size="sm" onClick={() => onOpen(first.key)}>
      Answer
    </Button>
  );
  return (
    <Notice tone="warning" icon={PencilLine} actions={review}>
      {reworded.length === 1
        ? `Feature ${first.number} has been reworded. Does its check still cover it?`
        : `${formatCount(reworded.length, 'feature')} have been reworded. Do their checks still cover them?`}
    </Notice>
  );
}
