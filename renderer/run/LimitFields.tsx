import type { ReactNode } from 'react';
import { DEFAULT_MAX_FAILED_SESSIONS, type RunLimits } from '#shared/long-run';
import { Field, TextField } from '../ui';
import styles from './Run.module.css';

const MINUTES_PER_HOUR = 60;

/** Reads what LimitFields holds. An empty field is no limit. */
export function limitsIn(form: HTMLFormElement): RunLimits {
  const data = new FormData(form);
  const [costUsd, hours, sessions, failedSessions = DEFAULT_MAX_FAILED_SESSIONS] = [
    'cost',
    'hours',
    'sessions',
    'failed',
  ].map((name) => (data.get(name) ? Number(data.get(name)) : undefined));
  return { costUsd, minutes: hours && hours * MINUTES_PER_HOUR, sessions, failedSessions };
}

export function LimitFields({ limits }: { limits: RunLimits }): ReactNode {
  const { costUsd, minutes, sessions, failedSessions } = limits;
  const amount = { type: 'number', min: 0.01, step: 'any', placeholder: 'No limit' };
  const count = { ...amount, min: 1, step: 1 };
  return (
    <fieldset className={styles.limits}>
      <legend>Stop at the first of these limits</legend>
      <Field label="US dollars">
        <TextField {...amount} name="cost" defaultValue={costUsd} />
      </Field>
      <Field label="Hours">
        <TextField {...amount} name="hours" defaultValue={minutes && minutes / MINUTES_PER_HOUR} />
      </Field>
      <Field label="Sessions">
        <TextField {...count} name="sessions" defaultValue={sessions} />
      </Field>
      <Field label="Failures in a row">
        <TextField {...count} name="failed" required defaultValue={failedSessions} />
      </Field>
    </fieldset>
  );
}
