import { z } from 'zod';
import { flowNameSchema, SETUP_FLOW, type Verdict } from '#shared/features';
import { type Step, stepsSchema } from '#shared/steps';
import { type CallContext, defineTool, type Tool, ToolFailure } from '../../tools/tool';
import { type Flows, inlineFlows } from '../checks/expand';
import { describeFailure, describeGroups } from '../checks/failure-groups';
import { askingFor } from '../checks/prover';
import { refuseUnfitSteps } from '../checks/rules';
import { noteRepair } from '../features/feature-book';
import { patchOf } from '../files/patch';
import { flowPath, toFileText } from '../files/project-files';
import { advertisedSteps, demandSecrets, lastingSteps, replayPreview } from './lasting-steps';
import { accessFor, replayCommands, type ToolParts } from './parts';

const input = z.object({ name: flowNameSchema, steps: stepsSchema });

/** A flow may be meant to follow the setup flow or to stand in for it, so either way will do. */
function tryFlow(name: string, steps: Step[], call: CallContext, parts: ToolParts): Promise<Verdict> {
  const { stage, runner, host } = parts;
  return stage.use({ signal: call.signal, replays: true }, async (_scene, signal) => {
    const files = parts.files.read();
    const options = { files, server: host.main, signal, frames: true, allowsOutside: askingFor(call) };
    const setup = files.flow(SETUP_FLOW);
    const mayFollowSetup =
      setup && name !== SETUP_FLOW && inlineFlows(setup, files).every(({ flow }) => flow !== name);
    const first = await runner.run({ steps, setup: Boolean(mayFollowSetup) }, options);
    if (!first.failure || !mayFollowSetup) return first;
    const alone = await runner.run({ steps, setup: false }, options);
    return alone.failure ? first : alone;
  });
}

/** One repaired flow may mend many checks, which would otherwise each need a call. */
async function replayRegressed(
  { sessionId, signal }: CallContext,
  { book, replayer }: ToolParts,
): Promise<string[]> {
  const entries = book
    .entries(sessionId)
    .filter(({ status, saved }) => status === 'regressed' && saved?.check.steps);
  if (entries.length === 0) return [];
  const { outcomes, failures } = await replayer.replayAll({ entries, signal });
  const mended = outcomes.filter(({ verdict }) => !verdict.failure).length;
  return [`${mended} of the ${entries.length} regressed features pass again.`, describeGroups(failures)];
}

export function saveFlowTool(parts: ToolParts): Tool {
  const { root, files } = parts;
  return defineTool({
    name: 'save_flow',
    description:
      'Replays browser steps that checks share, such as signing in, and saves them for the step {"action":"use","flow":NAME}. ' +
      'The flow named "setup" runs before every check. Saving a name again repairs every check that uses it.',
    input,
    advertisedInput: z.object({ name: z.string(), steps: advertisedSteps }),
    showsProgramOutput: true,
    async prepare({ name, steps: given }, call) {
      const steps = await lastingSteps(given, parts);
      const current = files.read();
      if (current.settings.pages === false)
        throw new Error('This project has no pages, so it has no use for flows.');
      refuseUnfitSteps(steps);
      const withNew: Flows = {
        flowNames: current.flowNames,
        flow: (each) => (each === name ? steps : current.flow(each)),
      };
      const planned = inlineFlows([{ action: 'use', flow: name }], withNew).map(({ step }) => step);
      const commands = replayCommands(current.settings, root);
      const path = flowPath(name);
      return {
        access: accessFor(commands, path),
        preview: replayPreview(`Try and save the flow "${name}"`, commands, planned),
        async run() {
          await demandSecrets(planned, parts);
          const { failure, frames } = await tryFlow(name, steps, call, parts);
          if (failure)
            throw new ToolFailure(`The flow was not saved.\n${describeFailure(failure)}`, { frames });
          await files.edit((latest, state) => {
            const [before, after] = [latest.text(path), toFileText({ version: 1, steps })];
            const touchesChecks = before !== undefined || (name === SETUP_FLOW && latest.checks.size > 0);
            if (touchesChecks && before !== after)
              noteRepair(state, { kind: 'flow', name, patch: patchOf(path, before, after) });
            return new Map([[path, after]]);
          });
          const lines = [
            `The flow "${name}" replays, and is saved.`,
            ...(await replayRegressed(call, parts)),
          ];
          return { text: lines.filter(Boolean).join('\n'), display: { frames } };
        },
      };
    },
  });
}
