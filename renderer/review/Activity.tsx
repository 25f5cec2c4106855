import { type ReactNode, useState } from 'react';
import type { RunActivity } from '#shared/long-run';
import { usePush } from '../state/bridge';
import { Spinner } from '../ui';
import styles from './Review.module.css';

/** Which run's branch, and the commit that the user sees it at. */
export interface Seen {
  project: string;
  run?: number;
  tip: string;
}

/** What is being done to the branch. Mount it for the length of one action. */
export function Activity({ project }: { project: string }): ReactNode {
  const [{ text, progress }, setActivity] = useState<RunActivity>({ text: 'Reading the branch' });
  usePush('review.activity', (push) => push.project === project && setActivity(push.activity));
  return (
    <output className={styles.activity}>
      <Spinner />
      {progress ? `${text}: ${progress.done} of ${progress.total}` : text}
    </output>
  );
}
