import type { Command } from 'commander';
import { DEFAULT_CHALLENGE_MINUTES, describeFault, describeScore, tallyOf } from '#shared/challenge';
import { formatCount } from '#shared/format';
import { challenge, describeChallenge } from '../checkout/challenge';
import { resolveCommit } from '../checks/faults/targets';
import { numberFrom } from './agent-flags';
import type { CommandContext, CommandResult, Perform } from './context';

interface ChallengeFlags {
  since?: string;
  maxMinutes: number;
  json?: boolean;
}

async function challengeChecks(
  folder: string,
  flags: ChallengeFlags,
  context: CommandContext,
): Promise<CommandResult> {
  const { output, signal } = context;
  const { checkouts, root } = await context.openProject(folder, { mode: 'auto' });
  const since = flags.since === undefined ? undefined : await resolveCommit(root, flags.since);
  output.line('Copying the project…', 'dim');
  await using copy = await checkouts.copyOf(checkouts.user);
  const result = await challenge(copy.checkout, {
    signal,
    since,
    limitMs: flags.maxMinutes * 60_000,
    onProgress: ({ done, total }) =>
      done === 0 && output.line(`Planting up to ${formatCount(total, 'fault')}…`, 'dim'),
    onSurvivor(fault, owner) {
      const { file, line, kind } = fault;
      output.json({
        type: 'survivor',
        file,
        line,
        kind,
        text: describeFault(fault),
        feature: owner?.description,
      });
      output.line(`${file}:${line} No check noticed: ${describeFault(fault)}`, 'yellow');
    },
  });
  signal.throwIfAborted();

  for (const { key, number, description } of copy.checkout.proof.features.entries()) {
    const score = result.scores.find((each) => each.key === key);
    if (!score) continue;
    output.json({
      type: 'score',
      number,
      description,
      ...tallyOf([score]),
      untried: score.untried,
      skipped: score.skipped,
    });
    output.line(`${number}. ${description}: ${score.skipped ?? describeScore(score)}`);
  }
  const text = describeChallenge(result);
  output.line(text, 'bold');
  return { status: 'done', text, faults: tallyOf(result.scores) };
}

export function addChallengeCommand(program: Command, perform: Perform): void {
  program
    .command('challenge')
    .description('plant faults in a copy of the app, one at a time, and name those that no check notices')
    .argument('<folder>', 'the project')
    .option('--since <ref>', 'break only the lines that have changed since this commit')
    .option('--max-minutes <n>', 'stop after this long', numberFrom(0), DEFAULT_CHALLENGE_MINUTES)
    .option('--json', 'print JSON Lines, and nothing else, on stdout')
    .action((folder: string, flags: ChallengeFlags) =>
      perform(flags, (context) => challengeChecks(folder, flags, context)),
    );
}
