import { ArrowDown, ArrowUp, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { describeStep } from '#shared/describe-step';
import type { Step } from '#shared/steps';
import { IconButton, VisibleText } from '../ui';
import { StepForm } from './StepForm';
import styles from './Recorder.module.css';

interface StepListProps {
  steps: Step[];
  failedStep?: number;
  onChange: (steps: Step[]) => void;
}

export function StepList({ steps, failedStep, onChange }: StepListProps): ReactNode {
  const [edited, setEdited] = useState<number>();
  function change(changed: Step[]): void {
    setEdited(undefined);
    onChange(changed);
  }
  return (
    <ol className={styles.steps} aria-label="Steps">
      {steps.map((step, index) => {
        const others = steps.toSpliced(index, 1);
        const number = index + 1;
        return (
          <li key={index} data-failed={index === failedStep || undefined}>
            <div className={styles.step}>
              <button
                type="button"
                aria-expanded={edited === index}
                onClick={() => setEdited(edited === index ? undefined : index)}
              >
                <span className={styles.number}>{number}</span>
                <span>
                  <VisibleText
                    text={
                      step.action === 'snapshot' && !step.target
                        ? 'Wait for the page to settle'
                        : describeStep(step)
                    }
                  />
                  {index === failedStep && <span className="visually-hidden"> (failed)</span>}
                </span>
              </button>
              <IconButton
                size="sm"
                icon={ArrowUp}
                label={`Move step ${number} up`}
                disabled={index === 0}
                onClick={() => change(others.toSpliced(index - 1, 0, step))}
              />
              <IconButton
                size="sm"
                icon={ArrowDown}
                label={`Move step ${number} down`}
                disabled={number === steps.length}
                onClick={() => change(others.toSpliced(number, 0, step))}
              />
              <IconButton
                size="sm"
                icon={Trash2}
                label={`Remove step ${number}`}
                onClick={() => change(others)}
              />
            </div>
            {edited === index && (
              <StepForm
                step={step}
                onSave={(saved) => change(steps.with(index, saved))}
                onCancel={() => setEdited(undefined)}
              />
            )}
          </li>
        );
      })}
    </ol>
  );
}
