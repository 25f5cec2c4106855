import { z } from 'zod';
import { CHECK_VERSION, type CheckBody, flowNameSchema, SETUP_FLOW, type Verdict } from '#shared/features';
import { MAX_STEPS, type Step, stepsSchema } from '#shared/steps';
import { type Flows, planCheck } from '../../checks/expand';
import { describeFailure, describeGroups } from '../../checks/failure-groups';
import { askingFor } from '../../checks/prover';
import { CheckRefusal, conditionsOf, refuseUnfitSteps } from '../../checks/rules';
import { noteRepair } from '../../features/feature-book';
import { patchOf } from '../../features/files/patch';
import { flowPath, type ProjectFiles, toFileText } from '../../features/files/project-files';
import { type CallContext, defineTool, type Tool, ToolFailure } from '../../tools/tool';
import { accessFor, replayCommands, type Needs } from '../parts';
import { advertisedSteps, demandSecrets, lastingSteps, replayPreview } from './lasting-steps';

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
  | 'reviews'
>;

const input = z.object({ name: flowNameSchema, steps: stepsSchema });

const flowsRunBy = (check: CheckBody, flows: Flows): (string | undefined)[] =>
  planCheck(check, flows).map(({ flow }) => flow);

/** Whether a saved check would run under other conditions, and so prove something else. */
function changesConditions(files: ProjectFiles, withNew: Flows): boolean {
  const conditionsIn = (check: CheckBody, flows: Flows): string | undefined => {
    try {
      return conditionsOf(planCheck(check, flows).map(({ step }) => step));
    } catch {
      // A check whose flows are faulty proves nothing as it is.
      return undefined;
    }
  };
  return [...files.checks.values()].some(({ check }) => {
    const before = check.steps && conditionsIn(check, files);
    return before !== undefined && before !== conditionsIn(check, withNew);
  });
}

async function approve(path: string, patch: string, call: CallContext, parts: Parts): Promise<void> {
  const reason =
    'This changes the conditions that saved checks run under: their users, network, clock or kept values.';
  if (parts.reviews())
    await parts.reviewer.approve({ matter: path, text: `May this flow change? ${reason}\n\n${patch}` }, call);
  else await call.authorize([{ kind: 'consent', reason }], { kind: 'diff', path, patch });
}

/** A flow may be meant to follow the setup flow or to stand in for it, so either way will do. */
function tryFlow(name: string, steps: Step[], call: CallContext, parts: Parts): Promise<Verdict> {
  const { stage, runner, host } = parts;
  return stage.use({ signal: call.signal, replays: true }, async (_scene, signal) => {
    const files = parts.files.read();
    const options = { files, server: host.main, signal, frames: true, allowsOutside: askingFor(call) };
    const mayFollowSetup =
      name !== SETUP_FLOW &&
      files.flowNames.includes(SETUP_FLOW) &&
      !flowsRunBy({ steps: [] }, files).includes(name);
    const first = await runner.run({ steps, setup: mayFollowSetup }, options);
    if (!first.failure || !mayFollowSetup) return first;
    const alone = await runner.run({ steps, setup: false }, options).catch((error: unknown) => {
      // It may use a value that the setup flow keeps.
      if (error instanceof CheckRefusal) return first;
      throw error;
    });
    return alone.failure ? first : alone;
  });
}

/** One repaired flow may fix many checks, which would otherwise each need a call. */
async function replayRegressed(
  { sessionId, signal }: CallContext,
  { book, replayer }: Parts,
): Promise<string[]> {
  const entries = book
    .entries(sessionId)
    .filter(({ status, saved }) => status === 'regressed' && saved?.check.steps);
  if (entries.length === 0) return [];
  const { outcomes, failures } = await replayer.replayAll({ entries, signal });
  const fixed = outcomes.filter(({ verdict }) => !verdict.failure).length;
  return [`${fixed} of the ${entries.length} regressed features pass again.`, describeGroups(failures)];
}

export function saveFlowTool(parts: Parts): Tool {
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
      refuseUnfitSteps(steps, current.settings);
      const withNew: Flows = {
        flowNames: [...new Set([...current.flowNames, name])],
        savedFlow: (each) => (each === name ? { steps, version: CHECK_VERSION } : current.savedFlow(each)),
      };
      const planned = planCheck({ steps: [{ action: 'use', flow: name }], setup: false }, withNew).map(
        ({ step }) => step,
      );
      const after = toFileText({ version: CHECK_VERSION, steps });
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
          if (changesConditions(current, withNew))
            await approve(path, patchOf(path, current.text(path), after, MAX_STEPS), call, parts);
          await files.edit((latest, state) => {
            const before = latest.text(path);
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
