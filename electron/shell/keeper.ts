// A terminal hangs up on all its processes when its first one exits, and a sandbox kills them. So that
// `node server.js &` survives, the first process is a keeper: it runs the command, reports the exit code
// at the end of the command's output, and stays until Relevo ends it.
import fs from 'node:fs';
import path from 'node:path';
import type { Environment } from './environment';

/** The command travels in the environment, where it needs no quoting and `pkill -f` does not see it. */
export const COMMAND_VARIABLE = 'RELEVO_COMMAND';

/** A new terminal inherits Relevo's end of the others, through which a command could type into them. */
export const CLOSE_INHERITED_FILES =
  'for fd in /dev/fd/*; do fd=${fd##*/}; ((fd > 2)) && eval "exec $fd>&-"; done';

const PAGERS_AS_CAT = `
less() { local a f=(); for a; do [[ $a == [-+]* ]] || f+=("$a"); done; cat "\${f[@]}"; }
more() { less "$@"; }
export -f less more`;

export function keeperScript(mark: string): string {
  return `${PAGERS_AS_CAT}
trap : INT QUIT TERM
command=$${COMMAND_VARIABLE}; unset ${COMMAND_VARIABLE}
{ "$BASH" -c -- "$command" bash 2>&3 3>&-; } 3>&2 2>/dev/null
printf '\\036${mark}:%03d' $?
while :; do kill -STOP $$; done`;
}

/** Takes the keeper's report out of a terminal's output, wherever the chunks happen to divide it. */
export class ExitReportReader {
  readonly #opening: string;
  #held = '';

  constructor(mark: string) {
    this.#opening = `\x1e${mark}:`;
  }

  read(chunk: string): { output: string; exitCode?: number } {
    const text = this.#held + chunk;
    const whole = text.indexOf(this.#opening);
    const start = whole === -1 ? text.lastIndexOf('\x1e') : whole;
    const end = start + this.#opening.length + 3;
    this.#held = '';
    if (whole !== -1 && end <= text.length) {
      return { output: text.slice(0, start) + text.slice(end), exitCode: Number(text.slice(end - 3, end)) };
    }
    const mayFollow = whole !== -1 || (start !== -1 && this.#opening.startsWith(text.slice(start)));
    if (!mayFollow) return { output: text };
    this.#held = text.slice(start);
    return { output: text.slice(0, start) };
  }
}

/** Windows has no keeper, but its command also travels in the environment: Git Bash reads quotes its own way. */
export const WINDOWS_SCRIPT = `${PAGERS_AS_CAT}
eval "unset ${COMMAND_VARIABLE}; $${COMMAND_VARIABLE}"`;

const GIT_ON_PATH = /^(.*?)[\\/]((mingw64|usr)[\\/])?(cmd|bin)[\\/]?$/i;

/** On Windows this is the bash of Git for Windows, since `bash.exe` on the PATH is usually WSL's. */
export function bashCandidates(env: Environment, platform: NodeJS.Platform): string[] {
  const paths = platform === 'win32' ? path.win32 : path.posix;
  const folders = (env.PATH ?? env.Path ?? '')
    .split(paths.delimiter)
    .filter((each) => paths.isAbsolute(each));
  if (platform !== 'win32') return ['/bin', ...folders].map((folder) => paths.join(folder, 'bash'));
  const onPath = folders.flatMap((folder) => GIT_ON_PATH.exec(folder)?.[1] ?? []);
  const usual = [env.ProgramFiles, env.LOCALAPPDATA && `${env.LOCALAPPDATA}/Programs`].flatMap((folder) =>
    folder ? `${folder}/Git` : [],
  );
  return [...onPath, ...usual].map((folder) => paths.join(folder, 'bin/bash.exe'));
}

export function findBash(env: Environment): string {
  const onWindows = process.platform === 'win32';
  const bash = bashCandidates(env, process.platform).find((file) => fs.existsSync(file));
  if (!bash) throw new Error(`Commands need bash. Install ${onWindows ? 'Git for Windows' : 'it'} first.`);
  return bash;
}
