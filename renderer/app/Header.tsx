import { GitBranch, PanelBottom, PanelRight, Settings } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatPercent, formatSpending } from '../context/format';
import { FeatureProgress } from '../features/FeatureProgress';
import { openSettings, useProjectInfo } from '../state/app';
import { showPane, useLayout } from '../state/layout';
import { useContextWindowTokens } from '../state/models';
import { useActiveView } from '../state/session-views';
import { Button, formatTokens, IconButton, ProgressBar, Spacer, Tooltip, useShortcut } from '../ui';
import { ProjectSwitcher } from './ProjectSwitcher';
import styles from './App.module.css';

const NEARLY_FULL = 0.8;

export function Header({ project }: { project: string | undefined }): ReactNode {
  return (
    <header className={styles.header}>
      <ProjectSwitcher project={project} />
      {project && <Branch project={project} />}
      <Spacer />
      {project && (
        <>
          <FeatureProgress key={project} project={project} />
          <Usage project={project} />
          <PaneToggles />
        </>
      )}
      <IconButton icon={Settings} label="Settings" shortcut="Mod+," onClick={() => openSettings()} />
    </header>
  );
}

function Branch({ project }: { project: string }): ReactNode {
  const branch = useProjectInfo(project)?.branch;
  if (!branch) return null;
  return (
    <span className={styles.branch}>
      <GitBranch />
      <span className="visually-hidden">Branch</span>
      <span className="truncate">{branch}</span>
    </span>
  );
}

function Usage({ project }: { project: string }): ReactNode {
  const spending = useActiveView(project, (view) => view.spending);
  const tokens = useActiveView(project, (view) => view.contextTokens);
  const windowTokens = useContextWindowTokens();
  const share = tokens / windowTokens;
  return (
    <Tooltip
      label={`This session's cost, and ${formatTokens(tokens)} of ${formatTokens(windowTokens)} tokens`}
    >
      <Button variant="ghost" className={styles.usage} onClick={() => showPane('context')}>
        <span>{formatSpending(spending)}</span>
        <span>Context {formatPercent(share)}</span>
        <span className={styles.gauge} aria-hidden>
          <ProgressBar label="Context" value={share} tone={share > NEARLY_FULL ? 'warning' : 'accent'} />
        </span>
      </Button>
    </Tooltip>
  );
}

function PaneToggles(): ReactNode {
  const { isBottomOpen, isActionsOpen } = useLayout();
  const toggleBottom = () => useLayout.setState({ isBottomOpen: !isBottomOpen });
  const toggleActions = () => useLayout.setState({ isActionsOpen: !isActionsOpen });
  useShortcut('Mod+J', toggleBottom);
  useShortcut('Mod+B', toggleActions);
  return (
    <>
      <IconButton
        icon={PanelBottom}
        label={`${isBottomOpen ? 'Hide' : 'Show'} the bottom panel`}
        shortcut="Mod+J"
        onClick={toggleBottom}
      />
      <IconButton
        icon={PanelRight}
        label={`${isActionsOpen ? 'Hide' : 'Show'} Actions`}
        shortcut="Mod+B"
        onClick={toggleActions}
      />
    </>
  );
}
