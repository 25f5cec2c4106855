import { z } from 'zod';
import type { Permissions } from '../permissions/permissions';
import type { Shell } from '../shell/shell';
import { reportOn, waitFor } from './process-report';
import { defineTool, type Tool } from './tool';

const DEFAULT_WAIT_SECONDS = 60;
const MAX_WAIT_SECONDS = 3600;

export function runCommandTool({ shell, permissions }: { shell: Shell; permissions: Permissions }): Tool {
  return defineTool({
    name: 'run_command',
    description:
      'Runs a command in a new bash, on a terminal, in the project folder; cd and variables do not carry over. ' +
      `Gives its output and exit code or, after wait_seconds (default ${DEFAULT_WAIT_SECONDS}), leaves it running and gives a number for the process tool. ` +
      'Start a server in the foreground with a short wait. outside_sandbox asks the user to run a command that the sandbox blocked.',
    input: z.object({
      command: z.string().regex(/\S/, 'must not be empty'),
      wait_seconds: z.number().min(0).optional(),
      outside_sandbox: z.boolean().optional(),
    }),
    showsProgramOutput: true,
    prepare({ command, wait_seconds = DEFAULT_WAIT_SECONDS, outside_sandbox = false }, { signal }) {
      const outsideSandbox = outside_sandbox && permissions.confinesCommands;
      const wasConfined = permissions.confinesCommands;
      const action = { kind: 'command', command, outsideSandbox } as const;
      return {
        access: [action],
        preview: action,
        async run() {
          // The mode may have changed while the call waited, and then the stricter one holds.
          const confined = (wasConfined || permissions.confinesCommands) && !outsideSandbox;
          const undoCreations = confined ? shell.protectedPaths.watch() : () => [];
          signal.throwIfAborted();
          const process = await shell.start({ command, owner: 'agent', confined });
          try {
            await waitFor(process, { limitMs: 1000 * Math.min(wait_seconds, MAX_WAIT_SECONDS) }, signal);
          } catch (error) {
            void process.stop();
            throw error;
          }
          const notes = undoCreations().map(
            (name) => `${name} was removed again: commands may not create it`,
          );
          return reportOn(process, { notes });
        },
      };
    },
  });
}
