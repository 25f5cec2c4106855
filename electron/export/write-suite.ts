import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { EXPORT_MANIFEST } from '#shared/features';
import { readJsonFile, writeJsonFile } from '../storage/json-file';
import { SetupError } from '../support/setup-error';

const manifestSchema = z.object({
  version: z.literal(1, 'must be 1; a folder from a newer Relevo needs that Relevo'),
  /** The digest of each file as it was last exported. */
  files: z.record(
    z.string().refine((name) => !name.split(/[/\\]/).includes('..')),
    z.string(),
  ),
});

export type SuiteFiles = Map<string, string | Buffer>;

/** Git may have changed a file's line ends, which is no edit. */
function digestOf(content: string | Buffer): string {
  const bytes = Buffer.from(content).toString('latin1').replaceAll('\r\n', '\n');
  return createHash('sha256').update(bytes, 'latin1').digest('hex').slice(0, 16);
}

/** Replaces the last export's files, and no others. An edited one stays, or stops the export if it has to change. */
export function writeSuite(folder: string, files: SuiteFiles, { force }: { force: boolean }): void {
  const manifest = path.join(folder, EXPORT_MANIFEST);
  const before = new Map(Object.entries(readJsonFile(manifest, manifestSchema)?.files ?? {}));
  const after = new Map([...files].map(([name, content]) => [name, digestOf(content)]));
  const due: string[] = [];
  const conflicts: string[] = [];
  for (const name of new Set([...after.keys(), ...before.keys()])) {
    const file = path.join(folder, name);
    const found = fs.existsSync(file) ? digestOf(fs.readFileSync(file)) : undefined;
    if (found === after.get(name)) continue;
    if (force || found === undefined || found === before.get(name)) due.push(name);
    else if (before.get(name) !== after.get(name)) conflicts.push(name);
  }
  if (conflicts.length > 0) {
    throw new SetupError(
      `Nothing was exported, because that would replace work of yours in ${folder}: ${conflicts.join(', ')}. ` +
        'Choose another folder, or move those files away.',
    );
  }

  for (const name of due) {
    const [file, content] = [path.join(folder, name), files.get(name)];
    fs.mkdirSync(path.dirname(file), { recursive: true });
    if (content === undefined) fs.rmSync(file);
    else fs.writeFileSync(file, content);
  }
  writeJsonFile(manifest, { version: 1, files: Object.fromEntries(after) });
}
