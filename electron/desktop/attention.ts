import { app, type BrowserWindow } from 'electron';
import type { OpenProjects } from './open-projects';

/** The dock or task bar shows when a project waits for a user who is looking elsewhere. */
export function signalWaitingProjects(window: BrowserWindow, projects: OpenProjects): void {
  let shown = 0;
  projects.changed.on(() => {
    const waiting = projects.waitingCount;
    if (waiting === shown || window.isDestroyed()) return;
    app.setBadgeCount(waiting);
    window.flashFrame(waiting > shown && !window.isFocused());
    shown = waiting;
  });
  window.on('focus', () => window.flashFrame(false));
}
