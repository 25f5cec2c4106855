// With PHOTOS set to a folder, the tests picture the states that they pass through, for a person to look over.
// It needs ImageMagick and one worker, since only the whole screen shows the embedded page as well.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ElectronApplication, Page } from '@playwright/test';

export const appOf = new WeakMap<Page, ElectronApplication>();

const LOOKS = [
  { theme: 'dark', width: 1920, height: 1080 },
  { theme: 'light', width: 1920, height: 1080 },
  { theme: 'dark', width: 1280, height: 720 },
  { theme: 'light', width: 1280, height: 720 },
] as const;
const REDRAW_MS = 500;

export async function photograph(page: Page, name: string) {
  const folder = process.env.PHOTOS;
  if (!folder) return;
  fs.mkdirSync(folder, { recursive: true });
  for (const look of LOOKS) {
    await appOf.get(page)!.evaluate(({ BrowserWindow, nativeTheme }, { theme, width, height }) => {
      nativeTheme.themeSource = theme;
      const window = BrowserWindow.getAllWindows().find((each) => each.isVisible())!;
      window.setBounds({ x: 0, y: 0, width, height });
    }, look);
    await sleep(REDRAW_MS);
    const file = path.join(folder, `${name}-${look.theme}-${look.width}.png`);
    execFileSync('import', ['-window', 'root', '-crop', `${look.width}x${look.height}+0+0`, file]);
  }
}
