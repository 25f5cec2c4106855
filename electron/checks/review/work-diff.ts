import { isBookkeeping } from '../../app/trees';
import type { Checkpoints } from '../../workspace/checkpoints/checkpoints';
import { isSecretFile } from '../../workspace/files/secrets';

const MAX_DIFF_CHARACTERS = 16_000;
const MAX_FILES = 40;
const LOCK_FILE = /(\.lockb?|-lock\.(json|yaml)|\.sum)$/;

/** The patches that fit, and the names of the other files. Empty where the checkpoints cannot tell. */
export async function workDiff(
  checkpoints: Checkpoints,
  from: string | undefined,
  to: string,
): Promise<string> {
  if (!from) return '';
  const changes = await checkpoints.changes(from, to).catch(() => []);
  const files = changes.map(({ path }) => path).filter((path) => !isBookkeeping(path) && !isSecretFile(path));
  let text = '';
  for (const file of files.slice(0, MAX_FILES)) {
    const patch = LOCK_FILE.test(file) ? undefined : await checkpoints.patch(from, to, file);
    text += patch && text.length + patch.length <= MAX_DIFF_CHARACTERS ? patch : `Also changed: ${file}\n`;
  }
  return files.length > MAX_FILES ? `${text}… and ${files.length - MAX_FILES} more files` : text;
}
