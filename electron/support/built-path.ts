import path from 'node:path';
import { app } from 'electron';

/** A file that the build has written, such as `preload/app.cjs`. */
export function builtPath(name: string): string {
  return path.join(app.getAppPath(), 'out', name);
}
