import { z } from 'zod';
import { MAX_WRITE_BYTES, readBytes } from '../workspace/files/content';
import { inStyleOf } from '../workspace/files/text-edit';
import { accessToEdit } from './file-access';
import { type ChangeNeeds, prepareChange, refuseStale } from './file-change';
import { defineTool, type Tool } from './tool';

export function writeFileTool(needs: ChangeNeeds): Tool {
  const { workspace } = needs;
  return defineTool({
    name: 'write_file',
    description:
      'Creates a file, with its folders, or replaces one that you have read. To change a part, use edit_file.',
    input: z.object({ path: z.string().min(1), content: z.string() }),
    prepare({ path, content }, { seenFiles }) {
      if (/[/\\]$/.test(path))
        throw new Error(`${path} names a folder. Give a file's path: its folders are created.`);
      const file = workspace.resolve(path, 'write');
      const before = readBytes(file, MAX_WRITE_BYTES);
      const seenHash = seenFiles.hashOf(file.relative);
      if (before && !seenHash)
        throw new Error(`${file.relative} already exists. Read it before you replace it.`);
      if (before) refuseStale(file, before, seenHash);

      const text = before ? inStyleOf(before, content) : content;
      const kept = text === content ? '' : ', keeping its CRLF line endings or byte order mark';
      const report = `${before ? 'Replaced' : 'Created'} ${file.relative}${kept}.`;
      return prepareChange(needs, {
        file,
        before,
        after: Buffer.from(text),
        access: accessToEdit(file),
        report,
      });
    },
  });
}
