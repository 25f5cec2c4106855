import { z } from 'zod';
import type { Permissions } from '../permissions/permissions';
import type { Shell } from '../shell/shell';
import type { ShellProcess } from '../shell/shell-process';
import { reportOn, waitFor } from './process-report';
import { defineTool, type PreparedCall, type Tool } from './tool';

const REPLY_WAIT = { limitMs: 2000, quietMs: 300 };
const MAX_READ_WAIT_SECONDS = 3600;
/** A server's log is seldom of interest once it has been stopped. */
const MAX_CHARS_AFTER_STOP = 1200;
const CTRL_C = '\x03';

function find(shell: Shell, id: number): ShellProcess {
  const found = shell.process(id);
  if (found) return found;
  const running = shell.processes().filter(({ isAlive }) => isAlive);
  const list = running.map((each) => `${each.id} (${each.label})`).join(', ');
  throw new Error(
    `There is no process ${id}. ${list ? `Running: ${list}.` : 'None is running; start one with run_command.'}`,
  );
}

function prepareWrite(
  process: ShellProcess,
  input: string | undefined,
  mustBeConfined: boolean,
  signal: AbortSignal,
): PreparedCall {
  if (!input) throw new Error('Give the text to type as "input". End it with a newline to press Enter.');
  if (!process.isAlive)
    throw new Error(`Process ${process.id} has ended, with exit code ${process.exitCode}.`);
  const outsideSandbox = mustBeConfined && !process.confined;
  return {
    access:
      input === CTRL_C ? [] : [{ kind: 'process_input', command: process.command, input, outsideSandbox }],
    preview: { kind: 'text', text: `Type into “${process.command}”:\n${input}` },
    async run() {
      // The Enter key sends a carriage return, and prompts that read single keys accept nothing else.
      process.write(input.replaceAll(/\r?\n/g, '\r'));
      await waitFor(process, REPLY_WAIT, signal);
      return reportOn(process);
    },
  };
}

export function processTool({ shell, permissions }: { shell: Shell; permissions: Permissions }): Tool {
  return defineTool({
    name: 'process',
    description:
      'Acts on a running process and gives its new output. read waits up to wait_seconds (default 0) for it to exit; ' +
      'write types input (\\n is Enter, \\u0003 is Ctrl-C); stop ends it and its children. Use stop rather than kill.',
    input: z.object({
      id: z.int(),
      action: z.enum(['read', 'write', 'stop']),
      input: z.string().optional(),
      wait_seconds: z.number().min(0).optional(),
    }),
    showsProgramOutput: true,
    prepare({ id, action, input, wait_seconds = 0 }, { signal }) {
      const process = find(shell, id);
      if (action === 'write') return prepareWrite(process, input, permissions.confinesCommands, signal);
      return {
        access: [],
        preview: { kind: 'text', text: `${action === 'stop' ? 'Stop' : 'Read'} “${process.command}”` },
        async run() {
          if (action === 'read') {
            await waitFor(process, { limitMs: 1000 * Math.min(wait_seconds, MAX_READ_WAIT_SECONDS) }, signal);
            return reportOn(process);
          }
          await process.stop();
          return reportOn(process, {
            notes: [`process ${id} has been stopped`],
            maxChars: MAX_CHARS_AFTER_STOP,
          });
        },
      };
    },
  });
}
