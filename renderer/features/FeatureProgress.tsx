import type { ReactNode } from 'react';
import { usePush, useQuery } from '../state/bridge';
import { showPane } from '../state/layout';
import { showWarning } from '../state/toasts';
import { Button, ProgressBar } from '../ui';
import { useFeatureVersion } from './use-features';
import styles from './Features.module.css';

/** The header's "14/40 proven". It shows nothing for a project with no features. */
export function FeatureProgress({ project }: { project: string }): ReactNode {
  const { data: counts } = useQuery('features.counts', { project }, useFeatureVersion(project));
  // Here because the header is always on show, and the pane may never have been opened.
  usePush('features.warned', ({ text }) => showWarning(text));
  if (!counts) return null;
  const { passing, total, regressed, unreplayed, partial } = counts;
  const proven = passing - unreplayed - partial;
  return (
    <Button variant="ghost" className={styles.progress} onClick={() => showPane('features')}>
      <span>
        {proven}/{total} proven
      </span>
      {partial > 0 && (
        <span className={styles.toned} data-tone="warning">
          {partial} partly
        </span>
      )}
      {unreplayed > 0 && <span className="muted">{unreplayed} not replayed</span>}
      {regressed > 0 && (
        <span className={styles.toned} data-tone="danger">
          {regressed} regressed
        </span>
      )}
      <span className={styles.gauge} aria-hidden>
        <ProgressBar label="Proven features" value={proven} max={total} tone="success" />
      </span>
    </Button>
  );
}
