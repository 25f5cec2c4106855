import { z } from 'zod';

const FRONT_MATTER = /^---[ \t]*\n([^]*?)^---[ \t]*$/m;

const flag = z.union([z.boolean(), z.stringbool()]).optional().catch(undefined);
const fieldsSchema = z.object({
  name: z.string().optional().catch(undefined),
  description: z.string().optional().catch(undefined),
  'disable-model-invocation': flag,
  'user-invocable': flag,
});

export interface SkillFile {
  name: string;
  description: string;
  body: string;
  isForModel: boolean;
  isCommand: boolean;
}

/** A colon or a bracket in an unquoted value is not YAML, but is how many skills are written. */
function withValuesQuoted(yaml: string): string {
  return yaml.replaceAll(
    /^([\w-]+):[ \t]+([^\s"'|>].*(?:\n[ \t]+\S.*)*)/gm,
    (_whole, key: string, value: string) => `${key}: ${JSON.stringify(value.replaceAll(/\s+/g, ' ').trim())}`,
  );
}

/** Throws with the cause. `folderName` serves as the name when the file gives none that can follow a slash. */
export async function parseSkillFile(bytes: Uint8Array, folderName: string): Promise<SkillFile> {
  const text = new TextDecoder().decode(bytes).replaceAll(/\r\n?/g, '\n').trim();
  const [whole, frontMatter] = (text.startsWith('---') && FRONT_MATTER.exec(text)) || [];
  if (!whole)
    throw new Error('it must begin with a name and a description between two "---" lines, in UTF-8.');

  const { parseDocument } = await import('yaml');
  const asWritten = parseDocument(frontMatter ?? '');
  const document =
    asWritten.errors.length === 0 ? asWritten : parseDocument(withValuesQuoted(frontMatter ?? ''));
  const [fault] = document.errors;
  if (fault) throw new Error(`its front matter is not YAML (${fault.message.replace(/ at line [^]*/, '')}).`);
  const fields = fieldsSchema.safeParse(document.toJS()).data;
  if (!fields?.description?.trim())
    throw new Error('it has no "description", by which the agent would choose it.');
  return {
    name: fields.name && /^[\w.-]+$/.test(fields.name) ? fields.name : folderName.replaceAll(/\s+/g, '-'),
    description: fields.description.trim(),
    body: text.slice(whole.length).trim(),
    isForModel: !fields['disable-model-invocation'],
    isCommand: fields['user-invocable'] ?? true,
  };
}
