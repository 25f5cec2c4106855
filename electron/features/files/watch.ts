import fs from 'node:fs';
import path from 'node:path';
import { CHECKS_FOLDER, FEATURE_LIST_FILE } from '#shared/features';
import { FLOWS_FOLDER, SETTINGS_FILE } from './project-files';

const INTERVAL_MS = 700;

/** Tells of changes to the list, the settings, the checks, the flows and `otherFile`, whether or not they exist yet. */
export function watchProjectFiles(root: string, otherFile: string, listener: () => void): Disposable {
  const watches = new DisposableStack();
  const poll = (file: string, onChange: () => void): void => {
    fs.watchFile(file, { interval: INTERVAL_MS, persistent: false }, onChange);
    watches.defer(() => fs.unwatchFile(file, onChange));
  };
  for (const file of [path.join(root, FEATURE_LIST_FILE), path.join(root, SETTINGS_FILE), otherFile])
    poll(file, listener);

  // Saving a file in place does not touch its folder, and a watcher ends with the folder that it was given.
  for (const folder of [CHECKS_FOLDER, FLOWS_FOLDER].map((name) => path.join(root, name))) {
    let watcher: fs.FSWatcher | undefined;
    const watchAnew = (): void => {
      watcher?.close();
      try {
        watcher = fs.watch(folder, { persistent: false }, listener).on('error', listener);
      } catch {
        // The folder is not there yet, and the poll will notice when it is.
        watcher = undefined;
      }
    };
    watchAnew();
    watches.defer(() => watcher?.close());
    poll(folder, () => {
      watchAnew();
      listener();
    });
  }
  return watches;
}
