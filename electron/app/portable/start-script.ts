import fs from 'node:fs';
import path from 'node:path';
import { AppFailure } from './app-failure';
import type { StartSettings } from './startup';

const START_SCRIPT = 'init.sh';

/** Undefined for a project with no pages and nothing to start. */
export function startCommandOf(settings: StartSettings, root: string): string | undefined {
  const hasScript = settings.pages !== false || fs.existsSync(path.join(root, START_SCRIPT));
  return settings.start || (hasScript ? `bash ${START_SCRIPT}` : undefined);
}

/** Throws an AppFailure for a script that cannot run. */
export function readStartScript(root: string): string {
  const file = path.join(root, START_SCRIPT);
  if (!fs.existsSync(file)) {
    throw new AppFailure(
      'broken',
      `There is no ${START_SCRIPT}. Write one that installs what is missing, starts the app on $PORT and prints its URL. ` +
        'A project with no web page sets "pages": false instead.',
    );
  }
  const source = fs.readFileSync(file, 'utf8');
  // Git's bash on Windows is the only one that takes them.
  if (source.includes('\r\n') && process.platform !== 'win32') {
    throw new AppFailure(
      'broken',
      `${START_SCRIPT} has Windows line endings, which bash cannot run. Save it with LF.`,
    );
  }
  return source;
}
