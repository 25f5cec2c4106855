import type { ReactNode } from 'react';
import { agentOf } from '#shared/agents';
import { FeatureProgress } from '../features/FeatureProgress';
import { showPane } from '../state/layout';
import { useContextWindowTokens, useShownModel } from '../state/models';
import { useActiveView } from '../state/session-views';
import { Button, formatPercent, formatSpent, formatTokens, ProgressBar, Tooltip } from '../ui';
import styles from './App.module.css';

const NEARLY_FULL = 0.8;

/** The header's figures. */
export function ProjectStatus({ project }: { project: string }): ReactNode {
  return (
    <>
      <FeatureProgress key={project} project={project} />
      <Usage project={project} />
    </>
  );
}

function Usage({ project }: { project: string }): ReactNode {
  const spending = useActiveView(project, (view) => view.spending);
  const tokens = useActiveView(project, (view) => view.contextTokens);
  const windowTokens = useContextWindowTokens(project);
  const share = tokens / windowTokens;
  // Another agent keeps its own context, which Relevo cannot measure.
  const isMeasured = !agentOf(useShownModel(project));
  const size = `, and ${formatTokens(tokens)} of ${formatTokens(windowTokens)} tokens`;
  return (
    <Tooltip label={`This session's cost${isMeasured ? size : ''}`}>
      <Button variant="ghost" className={styles.usage} onClick={() => showPane('context')}>
        <span>{formatSpent(spending)}</span>
        {isMeasured && (
          <>
            <span>Context {formatPercent(share)}</span>
            <span className={styles.gauge} aria-hidden>
              <ProgressBar label="Context" value={share} tone={share > NEARLY_FULL ? 'warning' : 'accent'} />
            </span>
          </>
        )}
      </Button>
    </Tooltip>
  );
}
