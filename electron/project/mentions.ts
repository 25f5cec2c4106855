import fs from 'node:fs';
import type { Attachment } from '#shared/events';
import type { Checkout } from '../checkout/checkout';
import type { Project } from './project';

/** A larger file is left for the agent to read in parts. */
const MAX_ATTACHED_BYTES = 30_000;
const MENTION = /(?<=^|\s)@(?:"([^"\n]+)"|(\S+?)(?=[.,;:!?)]*(?:\s|$)))/g;

function attachmentFor({ permissions }: Project, { workspace }: Checkout, mentioned: string): Attachment[] {
  try {
    const { absolute, relative, secret } = workspace.resolve(mentioned, 'read');
    const stats = fs.statSync(absolute);
    const isAllowed =
      permissions.effectOfReading({ path: relative, secret }, { tool: 'read_file' }) === 'allow';
    if (!isAllowed || !stats.isFile() || stats.size > MAX_ATTACHED_BYTES) return [];
    const text = fs.readFileSync(absolute, 'utf8');
    return text.includes('\0') ? [] : [{ label: relative, text }];
  } catch {
    // Not every @word is a file of the project. The word itself still reaches the model.
    return [];
  }
}

/** The skill that a message begins with as `/name`, and the small text files that it names as `@path` or `@"a path"`. */
export async function mentionedIn(project: Project, checkout: Checkout, text: string): Promise<Attachment[]> {
  const paths = new Set(text.matchAll(MENTION).map(([, quoted, bare]) => quoted ?? bare ?? ''));
  const files = [...paths].flatMap((path) => attachmentFor(project, checkout, path));
  return [...(await project.extensions.skills.calledBy(text)), ...files];
}
