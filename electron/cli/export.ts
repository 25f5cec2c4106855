import type { Command } from 'commander';
import { describeFoundStart } from '../app/detect/find-start';
import type { CommandContext, CommandResult, Perform } from './context';

interface ExportFlags {
  out: string;
  force?: boolean;
  json?: boolean;
}

async function exportChecks(
  project: string,
  { out, force = false }: ExportFlags,
  context: CommandContext,
): Promise<CommandResult> {
  const { output, signal } = context;
  const { proof } = (await context.openProject(project, { mode: 'read-only' })).checkout;
  const suite = await proof.exportSuite({ folder: out, force, signal });
  const { folder, tests, unusable, secrets } = suite;
  output.json({ type: 'exported', ...suite });
  for (const { title, cause } of unusable) output.line(`Will fail: ${title}. ${cause}`, 'yellow');
  const found = proof.offer.commands.found.start;
  if (found) output.line(describeFoundStart(found), 'yellow');
  const text = `Exported ${tests} ${tests === 1 ? 'test' : 'tests'} to ${folder}.`;
  output.line(text, 'bold');
  output.line('There, run: npm install && npx playwright install chromium && npx playwright test');
  if (secrets.length > 0)
    output.line(`They need ${secrets.map((name) => `RELEVO_SECRET_${name}`).join(', ')}.`);
  return { status: 'done', text };
}

export function addExportCommand(program: Command, perform: Perform): void {
  program
    .command('export')
    .description('write the checks as a Playwright project, which needs no Relevo')
    .argument('<folder>', 'the project')
    .requiredOption('--out <dir>', 'where to write it')
    .option('--force', 'also replace files there that you have edited')
    .option('--json', 'print JSON Lines, and nothing else, on stdout')
    .action((folder: string, flags: ExportFlags) =>
      perform(flags, (context) => exportChecks(folder, flags, context)),
    );
}
