// The user started this session to have features and checks written, so its tools need no further approval.
import { z } from 'zod';
import { describeDoubts, observationsOf, SETUP_FLOW } from '#shared/features';
import { stepsSchema } from '#shared/steps';
import { markUntrusted } from '../../browser/reading/report';
import { describeFailure } from '../../checks/failure-groups';
import { askingFor } from '../../checks/prover';
import { refuseDuplicates } from '../../features/feature-book';
import { defineTool, type Tool, ToolFailure } from '../../tools/tool';
import type { Needs } from '../parts';
import { advertisedSteps, demandSecrets, lastingSteps } from '../tools/lasting-steps';
import { saveFlowTool } from '../tools/save-flow';

type Parts = Needs<
  | 'root'
  | 'browser'
  | 'book'
  | 'files'
  | 'ledger'
  | 'host'
  | 'stage'
  | 'runner'
  | 'replayer'
  | 'reviewer'
  | 'secrets'
  | 'trials'
  | 'reviews'
>;

const GO_ON = 'The app may have been started anew for the replay, so go on with a goto step.';

const input = z.strictObject({
  description: z.string().trim().min(1).max(300),
  category: z.string().trim().min(1).max(40).optional(),
  steps: stepsSchema,
  setup: z.boolean().optional(),
});

/** A feature is written only together with a check that has passed, so no failing one can be left behind. */
export function coverFeatureTool(parts: Parts): Tool {
  const { files, trials, book } = parts;
  return defineTool({
    name: 'cover_feature',
    description:
      'Replays `steps` twice, each time in a clean browser from the front page. If both pass, adds the feature to the list as proven, with them as its check. ' +
      'Otherwise nothing is written. `description`: one behaviour, as a user would say it. `category`: the part of the app. `setup: false` skips the setup flow.',
    input,
    advertisedInput: input.extend({ steps: advertisedSteps }),
    showsProgramOutput: true,
    prepare: ({ description, category, setup, ...given }, call) => ({
      access: [],
      preview: { kind: 'steps', steps: given.steps },
      async run() {
        refuseDuplicates(files.read().features, [{ description, category: '', steps: [] }]);
        const check = { steps: await lastingSteps(given.steps, parts), setup };
        await demandSecrets(check, parts);
        const use = { signal: call.signal, allowsOutside: askingFor(call), twice: true };
        const trial = await trials.replay({ description, category, check, settings: {} }, use);
        const { failure, frames } = trial.verdict;
        if (failure) {
          const seen = markUntrusted([describeFailure(failure), ...observationsOf(trial.verdict)].join('\n'));
          throw new ToolFailure(`Not added, since the check fails.\n${seen}\n${GO_ON}`, { frames });
        }
        await trials.keep(trial, call.signal, { trustsVerdict: true });
        const { passing, total } = book.counts();
        const partly = describeDoubts(trial);
        const standing = partly ? `only partly proven. ${partly}` : 'proven.';
        return {
          text: `Added as ${standing} ${passing} of ${total} are proven. ${GO_ON}`,
          display: { frames },
        };
      },
    }),
  });
}

/** `save_flow`, for flows that no saved check could come to depend on unreplayed. */
export function newFlowTool(parts: Parts): Tool {
  const saveFlow = saveFlowTool(parts);
  return {
    ...saveFlow,
    description:
      'Replays browser steps that checks share, such as signing in, and saves them for the step {"action":"use","flow":NAME}. ' +
      'The flow named "setup" runs before every check, so save it before the first feature.',
    async prepare(given, call) {
      const { name } = z.object({ name: z.string() }).parse(given);
      const { flowNames, checks } = parts.files.read();
      if (checks.size > 0 && (name === SETUP_FLOW || flowNames.includes(name)))
        throw new Error(
          `Saving "${name}" now could change checks that pass. Choose a new name, and \`use\` it.`,
        );
      return { ...(await saveFlow.prepare(given, call)), access: [] };
    },
  };
}
