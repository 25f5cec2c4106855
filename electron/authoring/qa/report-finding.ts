import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { stepsSchema } from '#shared/steps';
import { markUntrusted } from '../../browser/reading/report';
import { describeFailure } from '../../checks/failure-groups';
import { askingFor } from '../../checks/prover';
import { refuseDuplicates } from '../../features/feature-book';
import { defineTool, type Tool, ToolFailure } from '../../tools/tool';
import type { Needs } from '../parts';
import type { Rehearsals } from '../recording/rehearsals';
import { advertisedSteps, lastingSteps } from '../tools/lasting-steps';
import type { StoredFinding } from './finding-store';

type Parts = Needs<'browser' | 'files' | 'ledger' | 'host' | 'secrets'>;

const RESTARTED = 'The app was started anew for the replay, so go on with a goto step.';
const VERDICTS = {
  fails: 'Confirmed, and shown to the user.',
  passes: 'Not recorded: every step passed. End the steps with what should hold and does not.',
  broken: 'Not recorded: the steps did not get as far as an expectation that fails. Fix them.',
};

const input = z.strictObject({
  description: z.string().trim().min(1).max(300),
  observed: z.string().trim().min(1).max(2000),
  steps: stepsSchema,
  setup: z.boolean().optional(),
});

/** Where a confirmed finding goes. */
interface Findings {
  all(): StoredFinding[];
  add(finding: StoredFinding): Promise<void> | void;
}

export function reportFindingTool(parts: Parts, rehearsals: Rehearsals, findings: Findings): Tool {
  return defineTool({
    name: 'report_finding',
    description:
      'Reports a fault, which counts once Relevo has replayed `steps` and seen their expectation fail. `description`: what should be true, ' +
      'such as "An empty note is refused". `observed`: what happens instead. `setup: false` skips the setup flow.',
    input,
    advertisedInput: input.extend({ steps: advertisedSteps }),
    showsProgramOutput: true,
    // The user started this app for the tester, so starting it again needs no leave.
    prepare: ({ description, observed, setup, ...given }, call) => ({
      access: [],
      preview: { kind: 'steps', steps: given.steps },
      async run() {
        refuseDuplicates(
          [...parts.files.read().features, ...findings.all()],
          [{ description, category: '', steps: [] }],
        );
        const steps = await lastingSteps(given.steps, parts);
        const rehearsal = await rehearsals.rehearse({ steps, setup }, call.signal, askingFor(call));
        const { failure, frames } = rehearsal.verdict;
        const lines = [
          VERDICTS[rehearsal.outcome],
          failure && markUntrusted(describeFailure(failure)),
          RESTARTED,
        ];
        const text = lines.filter(Boolean).join('\n');
        if (rehearsal.outcome !== 'fails') throw new ToolFailure(text, { frames });
        await findings.add({ id: randomUUID(), description, observed, steps, setup, rehearsal });
        return { text, display: { frames } };
      },
    }),
  });
}
