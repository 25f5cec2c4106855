import { Menu, type MenuItemConstructorOptions, shell } from 'electron';
import { type ActionName, APP_ACTIONS } from '#shared/app-actions';
import type { Desk } from './area';

type Item = MenuItemConstructorOptions;

const IS_MAC = process.platform === 'darwin';
const SEPARATOR: Item = { type: 'separator' };

export function installMenu(desk: Desk): void {
  const actions = (...names: ActionName[]): Item[] =>
    names.map((name) => ({
      id: name,
      label: APP_ACTIONS[name].label,
      accelerator: APP_ACTIONS[name].shortcut?.replace('Mod', 'CmdOrCtrl'),
      click: () => {
        // The keys may have been pressed in the browser pane, which is a page of its own.
        desk.window.webContents.focus();
        desk.push('app.action', name);
      },
    }));
  // Closing the window warns of unfinished work, which the role "quit" would skip.
  const quit: Item = {
    id: 'quit',
    label: 'Quit Relevo',
    accelerator: 'CmdOrCtrl+Q',
    click: () => desk.window.close(),
  };
  const hiding: Item[] = [{ role: 'hide' }, { role: 'hideOthers' }, { role: 'unhide' }];
  const menu = (label: string, ...groups: Item[][]): Item => ({
    label,
    submenu: groups.flatMap((group, index) => (index > 0 ? [SEPARATOR, ...group] : group)),
  });

  const template: Item[] = [
    ...(IS_MAC ? [menu('Relevo', [{ role: 'about' }], actions('settings'), hiding, [quit])] : []),
    menu(
      '&File',
      actions('open_folder', 'next_project', 'welcome', 'close_project'),
      ...(IS_MAC ? [] : [actions('settings'), [quit]]),
    ),
    { role: 'editMenu' },
    menu(
      '&Agent',
      actions('focus_message', 'stop'),
      actions('new_session', 'new_worktree_session', 'search_sessions', 'compact', 'export_session'),
      actions('new_run', 'run_report', 'review_branch'),
      actions('cover_app', 'app_commands'),
      actions('rules', 'extensions'),
    ),
    menu(
      '&View',
      actions('palette'),
      actions('show_browser', 'show_features', 'show_changes', 'show_history', 'show_context'),
      actions('show_terminal', 'show_console', 'show_network'),
      actions('toggle_bottom', 'toggle_actions', 'toggle_theme'),
      [...actions('zoom_in', 'zoom_out', 'zoom_reset'), { role: 'togglefullscreen' }],
    ),
    ...(IS_MAC ? [{ role: 'windowMenu' } as const] : []),
    {
      role: 'help',
      submenu: [
        ...actions('sample', 'doctor'),
        { label: 'Open Log', click: () => void shell.openPath(desk.host.log.file) },
        { label: 'Open Data Folder', click: () => void shell.openPath(desk.host.dataFolder) },
        { role: 'toggleDevTools' },
      ],
    },
  ];
  Menu.setApplicationMenu(Menu.buildFromTemplate(template));
}
