import path from 'node:path';
import { BrowserWindow, dialog, nativeTheme, screen } from 'electron';
import { z } from 'zod';
import type { Host } from '../project/host';
import { readJsonFile, writeJsonFile } from '../storage/json-file';
import { builtPath } from '../support/built-path';
import { appPageUrl } from './protocols';

const PREFERRED_SIZE = { width: 1440, height: 900 };
/** A page that crashes again this soon might go on crashing, so the user decides. */
const MIN_MS_BETWEEN_RELOADS = 3000;

const placeSchema = z.object({
  version: z.literal(1),
  size: z.object({ width: z.int(), height: z.int() }),
  maximized: z.boolean(),
});

function lastPlace(file: string, host: Host): z.infer<typeof placeSchema> | undefined {
  try {
    return readJsonFile(file, placeSchema);
  } catch (error) {
    host.log.error(error);
    return undefined;
  }
}

/** Never throws: on a full disk, closing the window must still stop the agent's processes. */
function rememberPlace(window: BrowserWindow, file: string, host: Host): void {
  const { width, height } = window.getNormalBounds();
  try {
    writeJsonFile(file, { version: 1, size: { width, height }, maximized: window.isMaximized() });
  } catch (error) {
    host.log.error(error);
  }
}

/** The page stays on Relevo's own address, opens nothing, and may use nothing but the clipboard. */
function confine({ webContents }: BrowserWindow): void {
  webContents.on('will-navigate', (event) => {
    if (event.url !== webContents.getURL()) event.preventDefault();
  });
  webContents.on('will-attach-webview', (event) => event.preventDefault());
  webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
  const isAllowed = (permission: string): boolean => permission === 'clipboard-sanitized-write';
  webContents.session.setPermissionRequestHandler((_page, permission, answer) =>
    answer(isAllowed(permission)),
  );
  webContents.session.setPermissionCheckHandler((_page, permission) => isAllowed(permission));
}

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

function reloadAfterCrash(window: BrowserWindow, host: Host): void {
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

export function createWindow(host: Host): BrowserWindow {
  const placeFile = path.join(host.dataFolder, 'window.json');
  const { size = PREFERRED_SIZE, maximized = false } = lastPlace(placeFile, host) ?? {};
  const room = screen.getPrimaryDisplay().workAreaSize;
  const window = new BrowserWindow({
    title: 'Relevo',
    width: Math.min(size.width, room.width),
    height: Math.min(size.height, room.height),
    minWidth: 960,
    minHeight: 600,
    autoHideMenuBar: true,
    icon: builtPath('../resources/icon.png'),
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#17181c' : '#ffffff',
    webPreferences: {
      preload: builtPath('preload/app.cjs'),
      sandbox: true,
      contextIsolation: true,
      spellcheck: false,
    },
  });
  if (maximized) window.maximize();
  confine(window);
  reloadAfterCrash(window, host);
  window.on('close', () => rememberPlace(window, placeFile, host));
  void window.loadURL(appPageUrl());
  return window;
}
