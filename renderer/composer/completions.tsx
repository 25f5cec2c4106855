import { File } from 'lucide-react';
import { useQuery } from '../state/bridge';
import { activeCheckout } from '../state/checkouts';
import type { Option } from '../ui';
import { SLASH_COMMANDS } from './slash-commands';
import styles from './Composer.module.css';

const MAX_FILES = 8;

interface CompletionSource {
  project: string;
  /** Undefined while completion is switched off. */
  textBeforeCaret: string | undefined;
  /** Replaces the last `length` characters before the caret. */
  insert: (text: string, length: number) => void;
  runCommand: (text: string) => void;
}

/** Commands and skills after a leading slash, and the project's files after an at sign. */
export function useCompletions({
  project,
  textBeforeCaret = '',
  insert,
  runCommand,
}: CompletionSource): Option[] {
  const query = /(?:^|\s)@([^\s"]*)$/.exec(textBeforeCaret)?.[1];
  const files = useQuery(
    'session.findFiles',
    query === undefined ? undefined : { project, checkout: activeCheckout(project), query },
  );
  const extensions = useQuery('extensions.state', textBeforeCaret.startsWith('/') ? { project } : undefined);
  if (query !== undefined) {
    return (files.data ?? []).slice(0, MAX_FILES).map((path) => ({
      key: path,
      content: fileRow(path),
      choose: () => insert(/\s/.test(path) ? `"${path}" ` : `${path} `, query.length),
    }));
  }
  if (!textBeforeCaret.startsWith('/')) return [];
  const skills = (extensions.data?.skills ?? []).filter(
    ({ name, isCommand }) => isCommand && !SLASH_COMMANDS.some((own) => own.name === name),
  );
  return [...SLASH_COMMANDS, ...skills]
    .filter(({ name }) => `/${name}`.startsWith(textBeforeCaret))
    .map((command) => ({
      key: command.name,
      content: (
        <>
          <span className={styles.command}>/{command.name}</span>
          <span className="truncate muted">{command.description}</span>
        </>
      ),
      // A skill usually takes words after its name.
      choose: () =>
        'run' in command
          ? runCommand(`/${command.name}`)
          : insert(`/${command.name} `, textBeforeCaret.length),
    }));
}

function fileRow(path: string) {
  const nameStart = path.lastIndexOf('/') + 1;
  return (
    <>
      <File />
      <span>{path.slice(nameStart)}</span>
      <span className="truncate muted">{path.slice(0, nameStart)}</span>
    </>
  );
}
