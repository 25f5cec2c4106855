import path from 'node:path';
import { type Command, Option } from 'commander';
import { formatCost } from '#shared/format';
import { DEFAULT_MAX_COST_USD, DEFAULT_MAX_FAILED_SESSIONS } from '#shared/long-run';
import { readSpec } from '../harness/run/goal';
import { SetupError } from '../support/setup-error';
import { type AgentFlags, numberFrom, openForAgent, withAgentFlags } from './agent-flags';
import type { CommandContext, CommandResult, Perform } from './context';
import { runInTerminal } from './print-run';

interface BuildFlags extends AgentFlags {
  goal?: string;
  spec?: string;
  maxSessions?: number;
  maxMinutes?: number;
  maxFailedSessions: number;
  featuresPerSession?: number;
  review: boolean;
  branch: boolean;
  note?: string;
  report?: string;
}

async function build(folder: string, flags: BuildFlags, context: CommandContext): Promise<CommandResult> {
  const { review, featuresPerSession } = flags;
  if (flags.goal?.trim() === '') throw new SetupError('The goal is empty.');
  const goal = flags.spec === undefined ? flags.goal : readSpec(flags.spec);
  const project = await openForAgent(context, folder, flags, {
    ...(!review && { review }),
    ...(featuresPerSession && { featuresPerSession }),
  });
  const costUsd = flags.maxCost ?? DEFAULT_MAX_COST_USD;
  if (flags.maxCost === undefined) {
    context.output.problem(
      `The run stops once it has spent ${formatCost(costUsd)}. --max-cost sets another limit.`,
    );
  }
  if (flags.note) project.run.leaveNote(flags.note);
  const limits = {
    costUsd,
    minutes: flags.maxMinutes,
    sessions: flags.maxSessions,
    failedSessions: flags.maxFailedSessions,
  };
  return runInTerminal(
    project,
    { goal, limits, reviewsList: false, ownBranch: flags.branch },
    context,
    flags.report && path.resolve(flags.report),
  );
}

export function addBuildCommand(program: Command, perform: Perform): void {
  const count = numberFrom(1, { whole: true });
  const command = program
    .command('build')
    .description('work through the feature list, a session at a time, until every feature is proven')
    .argument('<folder>', 'the project; an unfinished run in it goes on')
    .addOption(
      new Option('--goal <text>', 'what to build, for a first session that writes the list').conflicts(
        'spec',
      ),
    )
    .option('--spec <file>', 'a text file that holds the goal')
    .option('--max-sessions <n>', 'stop after this many sessions, the initializer included', count)
    .option('--max-minutes <n>', 'start no request after this long', numberFrom(0))
    .option('--max-failed-sessions <n>', 'stop after this many in a row', count, DEFAULT_MAX_FAILED_SESSIONS)
    .option(
      '--features-per-session <n>',
      'how many features a session is given (default: as in Settings)',
      count,
    )
    .option('--no-review', 'accept a check that passes without asking the reviewer')
    .option('--no-branch', "commit to the current branch, and not to one of Relevo's own")
    .option('--note <text>', 'a note for the next session')
    .option('--report <file>', "where to write the HTML report (default: in Relevo's data folder)");
  withAgentFlags(command).action((folder: string, flags: BuildFlags) =>
    perform(flags, (context) => build(folder, flags, context)),
  );
}
