// A terminal hangs up on all its processes when its first one exits, and a sandbox kills them. So that
// `node server.js &` survives, the first process is a keeper: it runs the command, reports the exit code
// at the end of the command's output, and stays until Relevo ends it.

/** The command travels in the environment, where it needs no quoting and `pkill -f` does not see it. */
export const COMMAND_VARIABLE = 'RELEVO_COMMAND';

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
