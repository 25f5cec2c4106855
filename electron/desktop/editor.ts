import { spawn } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { app, shell } from 'electron';
import { EDITOR_LABELS, type Editor } from '#shared/editors';
import type { Host } from '../project/host';
import { userEnvironment } from '../shell/environment';
import { withoutInheritedFiles } from '../shell/inherited-files';
import { findBash } from '../shell/portable/find-bash';
import { SetupError } from '../support/setup-error';

type Scheme = Exclude<Editor, 'auto' | 'command'>;

const byPath = (file: string, line: number): string => `file${pathToFileURL(file).pathname}:${line}`;
const byQuery = (file: string, line: number): string => `open?file=${encodeURIComponent(file)}&line=${line}`;

/** Editors register an address scheme wherever they are installed, while their command is often not on the PATH. */
const ADDRESSES: Record<Scheme, typeof byPath> = {
  vscode: byPath,
  cursor: byPath,
  zed: byPath,
  windsurf: byPath,
  webstorm: byQuery,
  idea: byQuery,
};

/** The file and line travel as variables, so that no file name is ever read as shell syntax. */
async function runEditorCommand(host: Host, file: string, line: number): Promise<void> {
  const command = host.settings.current.editorCommand;
  if (!command) throw new SetupError('Enter your editor’s command in Settings, under General.');
  const env = { ...(await userEnvironment(new AbortController().signal)), FILE: file, LINE: String(line) };
  const options = { env, detached: true, stdio: 'ignore', windowsHide: true } as const;
  const editor =
    process.platform === 'win32'
      ? spawn(command, { ...options, shell: true })
      : spawn(findBash(env), withoutInheritedFiles(['/bin/sh', '-c', command]), options);
  editor.on('exit', (code) => code && host.warn(`The editor command ended with status ${code}: ${command}`));
  editor.unref();
}

/** Never hands the file to the system's default program, which might run it. */
export async function openInEditor(host: Host, file: string, line: number): Promise<void> {
  const { editor } = host.settings.current;
  if (editor === 'command') return runEditorCommand(host, file, line);
  const candidates = editor === 'auto' ? (Object.keys(ADDRESSES) as Scheme[]) : [editor];
  const scheme = candidates.find((each) => app.getApplicationNameForProtocol(`${each}://`));
  if (scheme) return shell.openExternal(`${scheme}://${ADDRESSES[scheme](file, line)}`);
  const missing = editor === 'auto' ? 'No editor that Relevo knows' : `No ${EDITOR_LABELS[editor]}`;
  throw new SetupError(`${missing} was found. Choose your editor in Settings, under General.`);
}
