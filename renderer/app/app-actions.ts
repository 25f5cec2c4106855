import { type ActionName, APP_ACTIONS, ZOOM_PERCENTS } from '#shared/app-actions';
import { openAppDialog } from '../existing-app/dialogs';
import { openRunDialog, openSample } from '../run/run-state';
import {
  exportSession,
  openSessionDialog,
  startedSession,
  startNewSession,
  stopTurn,
} from '../sessions/session-actions';
import { appState, openSettings, updateSettings } from '../state/app';
import { invoke } from '../state/bridge';
import { showChanges } from '../state/changes-scope';
import { focusMessageBox } from '../state/drafts';
import { goToPane, useDoctor, useLayout, usePalette } from '../state/layout';
import { activeSession } from '../state/sessions';

function zoomBy(steps: number): Promise<void> | undefined {
  const zoomPercent = ZOOM_PERCENTS[ZOOM_PERCENTS.indexOf(appState().settings.zoomPercent) + steps];
  return zoomPercent && updateSettings({ zoomPercent });
}

function showNextProject(project: string): Promise<void> {
  const { open } = appState();
  const next = open[(open.findIndex(({ id }) => id === project) + 1) % open.length];
  return invoke('app.showProject', { project: next?.id });
}

const WORK: Record<ActionName, (project: string) => unknown> = {
  palette: () => usePalette.setState(({ isOpen }) => ({ isOpen: !isOpen })),
  open_folder: () => invoke('app.openFolder', {}),
  welcome: () => invoke('app.showProject', {}),
  next_project: showNextProject,
  close_project: (project) => invoke('app.closeProject', { project }),
  settings: () => openSettings(),
  doctor: () => useDoctor.setState({ isOpen: true }),

  new_session: (project) => startNewSession(project),
  new_worktree_session: (project) => startNewSession(project, 'worktree'),
  search_sessions: () => openSessionDialog('search'),
  focus_message: focusMessageBox,
  stop: (project) => activeSession(project) && stopTurn(startedSession(project)),
  compact: (project) => invoke('session.compact', startedSession(project)),
  export_session: (project) => exportSession(startedSession(project)),
  rules: () => openSettings('rules'),
  new_run: () => openRunDialog('new'),
  run_report: () => openRunDialog('report'),
  review_branch: () => openRunDialog('branch'),
  cover_app: () => openAppDialog('cover'),
  app_commands: () => openAppDialog('commands'),
  sample: openSample,
  extensions: () => openSettings('extensions'),

  show_browser: () => goToPane('browser'),
  show_features: () => goToPane('features'),
  show_changes: () => goToPane('changes'),
  show_history: (project) => showChanges(project, 'history'),
  show_context: () => goToPane('context'),
  show_terminal: () => goToPane('terminal'),
  show_console: () => goToPane('console'),
  show_network: () => goToPane('network'),
  toggle_bottom: () => useLayout.setState(({ isBottomOpen }) => ({ isBottomOpen: !isBottomOpen })),
  toggle_actions: () => useLayout.setState(({ isActionsOpen }) => ({ isActionsOpen: !isActionsOpen })),
  toggle_theme: () =>
    updateSettings({ theme: matchMedia('(prefers-color-scheme: dark)').matches ? 'light' : 'dark' }),
  zoom_in: () => zoomBy(1),
  zoom_out: () => zoomBy(-1),
  zoom_reset: () => updateSettings({ zoomPercent: 100 }),
};

export function availableActions(): ActionName[] {
  const names = Object.keys(APP_ACTIONS) as ActionName[];
  return appState().active ? names : names.filter((name) => APP_ACTIONS[name].worksWithoutProject);
}

/** On the project that is shown. A failure shows as a toast. */
export function runAction(name: ActionName): void {
  if (availableActions().includes(name)) void Promise.try(WORK[name], appState().active ?? '');
}
