import type { Command } from 'commander';
import { Budget } from '../agent/limits';
import { mentionedIn } from '../project/mentions';
import type { Session } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import { SetupError } from '../support/setup-error';
import { type AgentFlags, openForAgent, withAgentFlags } from './agent-flags';
import type { CommandContext, CommandResult, Perform } from './context';
import { printSessions } from './print-sessions';

interface RunFlags extends AgentFlags {
  prompt: string;
  resume?: string;
  review?: boolean;
}

function sessionFor(sessions: Sessions, resume: string | undefined): Session {
  if (resume === undefined) return sessions.create();
  const id = resume === 'latest' ? sessions.list()[0]?.id : resume;
  if (id === undefined)
    throw new SetupError('This folder has no session to resume. Leave out --resume to start one.');
  return sessions.get(id);
}

async function run(folder: string, flags: RunFlags, context: CommandContext): Promise<CommandResult> {
  const { output, signal } = context;
  if (!flags.prompt.trim()) throw new SetupError('The prompt is empty.');
  const project = await openForAgent(context, folder, flags, { review: flags.review ?? false });
  const attachments = await mentionedIn(project, flags.prompt);
  signal.throwIfAborted();
  const session = sessionFor(project.sessions, flags.resume);
  using _printing = printSessions(project.sessions, output);
  signal.addEventListener('abort', () => void session.stop());

  const budget = new Budget(flags.maxCost);
  const { status, text } = await session.send(
    { author: 'user', text: flags.prompt, attachments },
    { budget },
  );
  const cost = `$${budget.spentUsd.toFixed(2)}`;
  output.line(`\n${cost} spent. Go on with --resume ${session.id}`, 'dim');
  return { status, text, session: session.id, costUsd: budget.spentUsd };
}

export function addRunCommand(program: Command, perform: Perform): void {
  const command = program
    .command('run')
    .description('give the agent one task, with no window')
    .argument('<folder>', 'the project')
    .requiredOption('--prompt <text>', 'the task')
    .option('--review', 'have a second model judge each new check')
    .option('--resume <id>', 'go on in an earlier session; "latest" is the last one in this folder');
  withAgentFlags(command).action((folder: string, flags: RunFlags) =>
    perform(flags, (context) => run(folder, flags, context)),
  );
}
