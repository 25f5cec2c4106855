import { Command, GitBranch, PanelBottom, PanelRight, Settings, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { type ActionName, APP_ACTIONS } from '#shared/app-actions';
import { formatPercent, formatSpending } from '../context/format';
import { FeatureProgress } from '../features/FeatureProgress';
import { useProjectInfo } from '../state/app';
import { showPane, useLayout } from '../state/layout';
import { useContextWindowTokens } from '../state/models';
import { useActiveView } from '../state/session-views';
import { Button, formatTokens, IconButton, ProgressBar, Spacer, Tooltip } from '../ui';
import { runAction } from './app-actions';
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
      <ActionButton name="palette" icon={Command} label="Command palette" />
      <ActionButton name="settings" icon={Settings} label="Settings" />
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

function ActionButton({ name, ...rest }: { name: ActionName; icon: LucideIcon; label: string }): ReactNode {
  return <IconButton {...rest} shortcut={APP_ACTIONS[name].shortcut} onClick={() => runAction(name)} />;
}

function PaneToggles(): ReactNode {
  const { isBottomOpen, isActionsOpen } = useLayout();
  return (
    <>
      <ActionButton
        name="toggle_bottom"
        icon={PanelBottom}
        label={`${isBottomOpen ? 'Hide' : 'Show'} the bottom panel`}
      />
      <ActionButton
        name="toggle_actions"
        icon={PanelRight}
        label={`${isActionsOpen ? 'Hide' : 'Show'} Actions`}
      />
    </>
  );
}
