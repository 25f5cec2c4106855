import { type BrowserWindow, dialog } from 'electron';
import type { Host } from '../project/host';

/** A page that crashes again this soon might go on crashing, so the user decides. */
const MIN_MS_BETWEEN_RELOADS = 3000;

async function askAfterCrashes(window: BrowserWindow, host: Host): Promise<void> {
  const { response } = await dialog.showMessageBox(window, {
    type: 'error',
    message: 'The window keeps crashing.',
    detail: `Your sessions are saved, and the agent's work goes on. The log is at ${host.log.file}.`,
    buttons: ['Load It Again', 'Close Relevo'],
  });
  if (response === 0) window.webContents.reload();
  else window.close();
}

export function reloadAfterCrash(window: BrowserWindow, host: Host): void {
  let crashedAtMs = 0;
  window.webContents.on('render-process-gone', (_event, { reason }) => {
    if (reason === 'clean-exit') return;
    const isRepeat = Date.now() - crashedAtMs < MIN_MS_BETWEEN_RELOADS;
    crashedAtMs = Date.now();
    host.warn(`The window crashed (${reason}) and was loaded again. The agent's work went on meanwhile.`);
    if (isRepeat) void askAfterCrashes(window, host);
    else setImmediate(() => window.webContents.reload());
  });
}
