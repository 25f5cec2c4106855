import { type ReactNode, useState } from 'react';
import { listNames, type Replacement, type Risk, type RiskAnswer } from '#shared/history';
import { showToast, showWarning } from '../state/toasts';
import { Button, Dialog, formatCount, Notice, VisibleText } from '../ui';
import styles from './History.module.css';

const MAX_RISKS_LISTED = 200;
const CAUSES: Record<Risk['cause'], string> = {
  outside: 'Changed outside the agent’s calls',
  command: 'Changed while a command ran',
  since: 'Changed since',
};

type Asked = Extract<Replacement, { status: 'asks' }>;
type Done = Extract<Replacement, { status: 'done' }>;

interface Attempt {
  /** The label of the button that agrees. */
  verb: string;
  run: (answer?: RiskAnswer) => Promise<Replacement>;
  onDone?: (done: Done) => void;
}

/** Runs a rewind, revert or undo, and asks first where that would replace what may be the user's work. */
export function useReplacement(): { replace: (attempt: Attempt) => void; question: ReactNode } {
  const [open, setOpen] = useState<{ asked: Asked; attempt: Attempt }>();
  async function replace(attempt: Attempt, answer?: RiskAnswer): Promise<void> {
    setOpen(undefined);
    const result = await attempt.run(answer);
    if (result.status === 'asks') return setOpen({ asked: result, attempt });
    const unwanted = result.leftAlone.filter((file) => !answer?.keep.includes(file));
    if (unwanted.length > 0)
      showWarning(
        `Not put back, being ignored, too large or in a nested repository: ${listNames(unwanted)}.`,
      );
    else if (!result.entry) showToast('Nothing was changed.', 'warning');
    attempt.onDone?.(result);
  }
  const question = open && (
    <Question
      {...open.asked}
      verb={open.attempt.verb}
      onAnswer={(answer) => void replace(open.attempt, answer)}
      onClose={() => setOpen(undefined)}
    />
  );
  return { replace: (attempt) => void replace(attempt), question };
}

interface QuestionProps extends Asked {
  verb: string;
  onAnswer: (answer: RiskAnswer) => void;
  onClose: () => void;
}

function Question({ risks, laterMessages = 0, verb, onAnswer, onClose }: QuestionProps): ReactNode {
  const [kept, setKept] = useState(new Set<string>());
  const replace = risks.map(({ name }) => name).filter((name) => !kept.has(name));
  return (
    <Dialog
      title={risks.length > 0 ? 'Replace changes that may be yours?' : 'Leave the later messages?'}
      description={`${risks.length > 0 ? 'Untick what you want to keep. ' : ''}You can undo this under Changes, in History.`}
      size="md"
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" onClick={() => onAnswer({ replace, keep: [...kept] })}>
            {verb}
          </Button>
        </>
      }
    >
      {risks.length > 0 && (
        <ul className={styles.risks} aria-label="Changes to replace">
          {risks.slice(0, MAX_RISKS_LISTED).map(({ name, cause }) => (
            <li key={name}>
              <label>
                <input
                  type="checkbox"
                  checked={!kept.has(name)}
                  onChange={() => setKept(kept.symmetricDifference(new Set([name])))}
                />
                <span className="truncate" title={name}>
                  <VisibleText text={name} />
                </span>
                <span className={styles.aside}>{CAUSES[cause]}</span>
              </label>
            </li>
          ))}
        </ul>
      )}
      {risks.length > MAX_RISKS_LISTED && (
        <Notice>This also replaces {formatCount(risks.length - MAX_RISKS_LISTED, 'more file')}.</Notice>
      )}
      {laterMessages > 0 && (
        <Notice>
          The conversation goes on without {formatCount(laterMessages, 'message')} that you sent since.
        </Notice>
      )}
    </Dialog>
  );
}
