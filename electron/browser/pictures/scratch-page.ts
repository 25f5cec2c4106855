import { WebContentsView } from 'electron';
import { BLANK_URL } from '#shared/browser';

/** Runs `draw` in an empty sandboxed page, for Chromium's image decoders and canvas. */
export async function inScratchPage<Input, Output>(
  draw: (input: Input) => Promise<Output>,
  input: Input,
): Promise<Output> {
  const view = new WebContentsView({
    webPreferences: { partition: 'scratch', sandbox: true, offscreen: true },
  });
  try {
    await view.webContents.loadURL(BLANK_URL);
    return await view.webContents.executeJavaScript(`(${draw.toString()})(${JSON.stringify(input)})`);
  } finally {
    view.webContents.close();
  }
}
