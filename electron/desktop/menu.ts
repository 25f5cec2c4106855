import { Menu, type MenuItemConstructorOptions, shell } from 'electron';
import type { MenuAction } from '#shared/ipc/app';
import type { Desk } from './area';

type Item = MenuItemConstructorOptions;

export function installMenu(desk: Desk, openFolder: () => void): void {
  const isMac = process.platform === 'darwin';
  const action = (label: string, key: string, name: MenuAction): Item => ({
    label,
    accelerator: `CmdOrCtrl+${key}`,
    click: () => {
      // The keys may have been pressed in the browser pane, which is a page of its own.
      desk.window.webContents.focus();
      desk.push('app.menu', name);
    },
  });
  const separator: Item = { type: 'separator' };
  const template: Item[] = [
    ...(isMac ? [{ role: 'appMenu' } as const] : []),
    {
      label: '&File',
      submenu: [
        { label: 'Open Folder…', accelerator: 'CmdOrCtrl+O', click: openFolder },
        action('New Session', 'N', 'new_session'),
        separator,
        action('Settings…', ',', 'settings'),
        ...(isMac ? [] : [separator, { role: 'quit' } as const]),
      ],
    },
    { role: 'editMenu' },
    {
      label: '&Agent',
      submenu: [action('Write a Message', 'L', 'focus_message'), action('Stop', '.', 'stop')],
    },
    {
      label: '&View',
      submenu: [
        { role: 'resetZoom' },
        { role: 'zoomIn' },
        { role: 'zoomOut' },
        separator,
        { role: 'togglefullscreen' },
      ],
    },
    ...(isMac ? [{ role: 'windowMenu' } as const] : []),
    {
      role: 'help',
      submenu: [
        { label: 'Open Log', click: () => void shell.openPath(desk.host.log.file) },
        { label: 'Open Data Folder', click: () => void shell.openPath(desk.host.dataFolder) },
        { role: 'toggleDevTools' },
      ],
    },
  ];
  Menu.setApplicationMenu(Menu.buildFromTemplate(template));
}
