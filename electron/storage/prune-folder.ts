import fs from 'node:fs/promises';
import path from 'node:path';

/** Deletes the oldest files under `folder` until the rest fit in `maxBytes`. */
export async function pruneFolder(folder: string, maxBytes: number): Promise<void> {
  const files: { file: string; size: number; mtimeMs: number }[] = [];
  for await (const entry of fs.glob('**/*', { cwd: folder, withFileTypes: true })) {
    const file = path.join(entry.parentPath, entry.name);
    // Another Relevo process may be pruning the same folder.
    const stats = entry.isFile() && (await fs.stat(file).catch(() => undefined));
    if (stats) files.push({ file, size: stats.size, mtimeMs: stats.mtimeMs });
  }

  let keptBytes = 0;
  for (const { file, size } of files.sort((a, b) => b.mtimeMs - a.mtimeMs)) {
    keptBytes += size;
    if (keptBytes > maxBytes) await fs.rm(file, { force: true });
  }
}
