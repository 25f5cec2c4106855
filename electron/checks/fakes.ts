import fs from 'node:fs';
import path from 'node:path';
import { EXPORT_MANIFEST, PROGRESS_FILE } from '#shared/features';
import { listUnignored } from '../workspace/files/ripgrep';

const MAX_FILES = 10;

/** The app's files that read RELEVO_CHECK, and so may stand in for a real service during replays. */
export async function filesThatMayFake(root: string): Promise<string[]> {
  const files = await listUnignored(root, '.', String.raw`\bRELEVO_CHECK\b`);
  const isOfExportedSuite = (file: string): boolean =>
    file !== '.' &&
    (fs.existsSync(path.join(root, file, '..', EXPORT_MANIFEST)) || isOfExportedSuite(path.dirname(file)));
  return files
    .filter((file) => !isOfExportedSuite(file))
    .filter((file) => file !== PROGRESS_FILE && !/\.(md|txt|json|log)$/.test(file))
    .slice(0, MAX_FILES);
}
