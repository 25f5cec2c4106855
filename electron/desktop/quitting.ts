import { app, type BrowserWindow, dialog } from 'electron';
import { onTermination } from '../support/termination';
import type { OpenProjects } from './open-projects';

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
    const busy = projects.all.filter((project) => project.isBusy).map(({ name }) => name);
    if (busy.length > 0 && !isAskedToQuit) {
      const { response } = await dialog.showMessageBox(window, {
        type: 'warning',
        message: `The agent is still working in ${busy.join(' and ')}.`,
        detail: 'Closing Relevo stops it. You can continue from the same point later.',
        buttons: ['Keep Working', 'Stop and Close'],
        cancelId: 0,
      });
      if (response === 0) return;
    }
    await quit();
  }

  function onClose(event: Electron.Event): void {
    event.preventDefault();
    void confirmAndQuit();
  }
  window.on('close', onClose);
  // A signal, a log-out or Quit in the menu leaves no doubt, unlike a click on the close button.
  app.on('before-quit', () => (isAskedToQuit = true));
  onTermination(() => app.quit());
}
