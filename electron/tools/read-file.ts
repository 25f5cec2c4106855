import { z } from 'zod';
import { errorMessage } from '#shared/error-message';
import { hashBytes, MAX_READ_BYTES, readBytes, refuseBinary } from '../workspace/files/content';
import { type Page, pageOf } from '../workspace/files/page';
import type { Workspace } from '../workspace/workspace';
import { accessToRead, notFound } from './file-access';
import { defineTool, type SeenFiles, type Tool, type ToolOutput } from './tool';

/** Leaves room under the gate's limit for the closing note and for redactions. */
const MAX_PAGE_CHARS = 38_000;
const PICTURE_NAME = /\.(png|jpe?g|gif|webp)$/i;

const input = z.object({
  path: z.string().min(1),
  offset: z.int().min(1).optional(),
  limit: z.int().min(1).optional(),
});

interface Needs {
  workspace: Workspace;
  /** Decodes, shrinks and stores a picture, or throws. */
  savePicture: (bytes: Uint8Array) => Promise<string>;
}

function closingNote({ lines: [first, last], totalLines, isCut }: Page): string {
  const cut = isCut
    ? `\n[Line ${last} is too long and was cut. Use search or run_command to see the rest of it.]`
    : '';
  const more =
    last < totalLines ? `\n[Lines ${first}-${last} of ${totalLines}. Go on with offset ${last + 1}.]` : '';
  return cut + more;
}

function readText(
  path: string,
  bytes: Buffer,
  range: z.infer<typeof input>,
  seenFiles: SeenFiles,
): ToolOutput {
  const { offset = 1, limit = Infinity } = range;
  refuseBinary(path, bytes);
  const sighting = { path, hash: hashBytes(bytes), how: 'read' } as const;
  if (bytes.length === 0) return { text: `${path} is empty.`, files: [sighting] };

  const page = pageOf(bytes, offset, limit, MAX_PAGE_CHARS);
  if (offset > page.totalLines)
    throw new Error(`${path} ends at line ${page.totalLines}. Use a smaller offset.`);
  if (seenFiles.isInWindow(path, sighting.hash, page.lines)) {
    const pointer = `Lines ${page.lines.join('-')} of ${path} are unchanged since you read them above.`;
    return { text: pointer + closingNote(page), files: [sighting] };
  }
  return { text: page.text + closingNote(page), files: [{ ...sighting, lines: page.lines }] };
}

export function readFileTool({ workspace, savePicture }: Needs): Tool {
  async function readPicture(path: string, bytes: Buffer): Promise<ToolOutput> {
    const picture = await savePicture(bytes).catch((error) => {
      throw new Error(`${path} cannot be shown as a picture: ${errorMessage(error)}`);
    });
    return {
      text: `The picture in ${path}.`,
      pictures: [picture],
      files: [{ path, hash: hashBytes(bytes), how: 'read' }],
    };
  }

  return defineTool({
    name: 'read_file',
    description:
      'Reads a text file as numbered lines (limit lines from offset, which counts from 1), or shows a PNG, JPEG, GIF or WebP. A long file comes in pages.',
    input,
    parallel: true,
    prepare(request, { seenFiles }) {
      const file = workspace.resolve(request.path, 'read');
      return {
        access: accessToRead(file),
        async run() {
          const now = workspace.resolve(file.relative, 'read');
          if (now.absolute !== file.absolute)
            throw new Error(`${file.relative} became a link meanwhile. Read it again.`);
          const bytes = readBytes(file, MAX_READ_BYTES);
          if (!bytes) throw await notFound(workspace, file);
          if (PICTURE_NAME.test(file.relative)) return readPicture(file.relative, bytes);
          return readText(file.relative, bytes, request, seenFiles);
        },
      };
    },
  });
}
