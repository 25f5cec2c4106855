import { app, type BrowserWindow, dialog } from 'electron';
import type { Project } from '../project/project';
import { onTermination } from '../support/termination';
import type { OpenProjects } from './open-projects';

/** True at once when none of the projects is at work. */
export async function mayInterrupt(window: BrowserWindow, projects: Project[]): Promise<boolean> {
  const busy = projects.filter((project) => project.isBusy).map(({ name }) => name);
  if (busy.length === 0) return true;
  const { response } = await dialog.showMessageBox(window, {
    type: 'warning',
    message: `The agent is still working in ${new Intl.ListFormat('en').format(busy)}.`,
    detail: 'Closing stops it. You can continue from the same point later.',
    buttons: ['Keep Working', 'Stop and Close'],
    cancelId: 0,
  });
  return response === 1;
}

/** Closing the window quits, but only after every project has stopped its sessions and ended its processes. */
export function quitWithWindow(window: BrowserWindow, projects: OpenProjects): void {
  let isQuitting = false;
  async function quit(): Promise<void> {
    if (isQuitting) return;
    isQuitting = true;
    try {
      await projects[Symbol.asyncDispose]();
    } finally {
      // The page's drafts and layout are written lazily.
      window.webContents.session.flushStorageData();
      window.off('close', onClose);
      app.quit();
    }
  }

  let isAskedToQuit = false;
  async function confirmAndQuit(): Promise<void> {
    if (isAskedToQuit || (await mayInterrupt(window, projects.all))) await quit();
  }

  function onClose(event: Electron.Event): void {
    event.preventDefault();
    void confirmAndQuit();
  }
  window.on('close', onClose);
  // A signal or a log-out leaves nobody to ask.
  app.on('before-quit', () => (isAskedToQuit = true));
  onTermination(() => app.quit());
}
