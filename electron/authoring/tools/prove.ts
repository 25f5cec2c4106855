import { z } from 'zod';
import { type AppSettings, checkBodySchema, DATA_WARNING, observationsOf } from '#shared/features';
import { findStart, saysHowItStarts } from '../../app/detect/find-start';
import { tailOf } from '../../app/portable/app-failure';
import { planCheck } from '../../checks/expand';
import { describeFailure } from '../../checks/failure-groups';
import { askingFor } from '../../checks/prover';
import { refuseDuplicates } from '../../features/feature-book';
import { editSettings } from '../../features/files/settings-text';
import { defineTool, type Tool, ToolFailure } from '../../tools/tool';
import { replayCommands, type Needs } from '../parts';
import { advertisedSteps, demandSecrets, lastingSteps, replayPreview } from './lasting-steps';

type Parts = Needs<
  'root' | 'browser' | 'files' | 'ledger' | 'phase' | 'host' | 'stage' | 'secrets' | 'trials'
>;

export const PROVE_TOOL = 'prove';

const { steps: checkSteps, command: checkCommand } = checkBodySchema.shape;
const input = z.object({
  description: z.string().trim().min(1).max(300),
  steps: checkSteps,
  command: checkCommand,
  start: z.string().trim().min(1).optional(),
});

/** What keeping the proof would have to add to the settings. */
function settingsFor({ start, command }: z.infer<typeof input>, { root, files }: Parts): AppSettings {
  const { settings } = files.read();
  if (saysHowItStarts(settings, root)) {
    if (start && start !== settings.start)
      throw new Error('The project says how it starts. Leave out `start`.');
    return {};
  }
  const chosen = start ?? findStart(settings, root)?.command;
  if (chosen) return { start: chosen };
  if (command) return { pages: false };
  throw new Error('Relevo found no way to start this app. Give `start`, a command that serves it on $PORT.');
}

export function proveTool(parts: Parts): Tool {
  const { root, files, stage, trials, phase, host, secrets } = parts;
  return defineTool({
    name: PROVE_TOOL,
    description:
      'With no feature list: replays a check like verify_feature and shows it as proof, writing nothing. start: if none is found.',
    input,
    advertisedInput: z.object({
      description: z.string(),
      steps: advertisedSteps.optional(),
      command: z.string().optional(),
      start: z.string().optional(),
    }),
    showsProgramOutput: true,
    async prepare(given, call) {
      const { description, command } = given;
      if (phase.run) throw new Error('In a run, a feature is proven with verify_feature.');
      if (!given.steps === !command) throw new Error('Give either `steps` or `command`.');
      const current = files.read();
      refuseDuplicates(current.features, [{ description, category: '', steps: [] }]);
      const check = { steps: given.steps && (await lastingSteps(given.steps, parts)), command };
      const settings = settingsFor(given, parts);
      const steps = check.steps ? planCheck(check, current).map(({ step }) => step) : [];
      const commands = replayCommands(editSettings(current, settings).settings, root, command);
      const warning = check.steps && stage.owesWarning ? DATA_WARNING : undefined;
      return {
        access: commands.map((each) => ({ kind: 'command', command: each })),
        preview: replayPreview(`Prove "${description}"`, commands, steps, warning),
        async run() {
          await demandSecrets({ steps, command }, parts);
          const use = {
            signal: call.signal,
            allowsOutside: askingFor(call),
            work: phase.beginnings.get(call.sessionId),
          };
          const trial = await trials.replay({ description, check, settings }, use);
          const { failure, frames } = trial.verdict;
          const notes = [
            host.main.url &&
              `The app is running at ${host.main.url}${settings.start ? `, started with \`${settings.start}\`` : ''}`,
            ...observationsOf(trial.verdict),
            ...trial.scene.notes,
          ];
          const tell = (...lines: string[]): string => [...lines, ...notes].filter(Boolean).join('\n');
          if (failure) {
            const log = tailOf(secrets.redactor()(await host.main.recentOutput()));
            throw new ToolFailure(
              tell('The check FAILS.', describeFailure(failure), log && `The app's output:\n${log}`),
              { frames },
            );
          }
          return {
            text: tell(
              'The check passes. Nothing was saved: the user can keep it as a feature, in the window.',
              ...(trial.findings ?? []).map(({ text }) => `It proves only part. ${text}`),
            ),
            display: { frames, proof: { id: trials.hold(trial), description } },
          };
        },
      };
    },
  });
}
