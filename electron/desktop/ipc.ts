import { type BrowserWindow, ipcMain, type WebFrameMain } from 'electron';
import type { Answer, Pushes } from '#shared/ipc/index';
import { appPageUrl } from './protocols';

export type Answerer = (name: unknown, input: unknown) => Promise<Answer<unknown>>;

export const NO_SUCH_COMMAND = { ok: false, message: 'There is no such command.' } as const;

function isOwnPage(frame: WebFrameMain | null, window: BrowserWindow): boolean {
  if (window.isDestroyed() || frame !== window.webContents.mainFrame) return false;
  return `${appPageUrl()}/`.startsWith(`${frame.origin}/`);
}

/** Answers the window's own top frame, and nothing else. */
export function receiveCommands(window: BrowserWindow, answerer: Promise<Answerer>): void {
  ipcMain.handle('command', async (event, name: unknown, input: unknown) =>
    isOwnPage(event.senderFrame, window) ? (await answerer)(name, input) : NO_SUCH_COMMAND,
  );
}

export function pushTo<Name extends keyof Pushes>(
  window: BrowserWindow,
  name: Name,
  payload: Pushes[Name],
): void {
  if (!window.isDestroyed() && !window.webContents.isCrashed())
    window.webContents.send('push', name, payload);
}
