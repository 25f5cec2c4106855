import { CHECK_VERSION, type CheckBody, SETUP_FLOW } from '#shared/features';
import { fromVersion1, mapStrings, namesKeptBy, placeholdersIn } from '#shared/placeholders';
import type { Step, StepVersion, VersionedStep } from '#shared/steps';
// Turns a check as it is saved into the steps that a browser runs.
import { FIRST_USER } from '../browser/portable/scenario';
import { CheckRefusal } from './rules';

const MAX_EXPANDED_STEPS = 2000;

/** The steps of one check, flow or call. */
export interface StepList {
  steps: Step[];
  version: StepVersion;
}

export interface Flows {
  flowNames: string[];
  savedFlow(name: string): StepList | undefined;
}

/** A step with its placeholders in the present syntax, and the flow that it comes from, if any. */
export interface PlannedStep extends VersionedStep {
  flow?: string;
}

/** In version 1, `{{user}}` and kept values are placeholders only beside the steps that give them a meaning. */
export function versionedSteps({ steps, version }: StepList): VersionedStep[] {
  if (version > 1) return steps.map((step) => ({ step, version }));
  const known = steps.flatMap((step) => (step.action === 'as' ? 'user' : namesKeptBy(step)));
  return steps.map((step) => ({ step: mapStrings(step, (text) => fromVersion1(text, known)), version }));
}

/** A check's command, with its placeholders in the present syntax. */
export function commandOf({ command = '', version }: CheckBody): string {
  return version === 1 ? fromVersion1(command) : command;
}

export function inlineFlows(steps: VersionedStep[], flows: Flows, trail: string[] = []): PlannedStep[] {
  const planned: PlannedStep[] = [];
  for (const { step, version } of steps) {
    if (step.action === 'use') planned.push(...stepsOfFlow(step.flow, flows, trail));
    else planned.push({ step, version, flow: trail.at(-1) });
    if (planned.length > MAX_EXPANDED_STEPS) {
      throw new CheckRefusal(`With their flows, these steps number over ${MAX_EXPANDED_STEPS}.`);
    }
  }
  return planned;
}

function stepsOfFlow(name: string, flows: Flows, trail: string[]): PlannedStep[] {
  if (trail.includes(name)) throw new CheckRefusal(`A flow uses itself: ${[...trail, name].join(' → ')}.`);
  const flow = flows.savedFlow(name);
  if (flow) return inlineFlows(versionedSteps(flow), flows, [...trail, name]);
  const known = flows.flowNames.join(', ') || 'none';
  throw new CheckRefusal(`There is no flow "${name}" (saved flows: ${known}). Save it with save_flow.`);
}

/** The setup flow comes first, unless the check opts out or calls it itself for the user that it begins as. */
export function withSetup(
  { steps = [], setup = true, version = CHECK_VERSION }: CheckBody,
  flows: Flows,
): VersionedStep[] {
  let user = FIRST_USER;
  const callsSetup = steps.some((step) => {
    if (step.action === 'as') user = step.user;
    return step.action === 'use' && step.flow === SETUP_FLOW && user === FIRST_USER;
  });
  const addsSetup = setup && !callsSetup && flows.flowNames.includes(SETUP_FLOW);
  return versionedSteps({
    steps: addsSetup ? [{ action: 'use', flow: SETUP_FLOW }, ...steps] : steps,
    version,
  });
}

export function planCheck(check: CheckBody, flows: Flows): PlannedStep[] {
  return inlineFlows(withSetup(check, flows), flows);
}

export function secretNamesIn(source: CheckBody | Step[]): string[] {
  const { steps = [], command = '' } = Array.isArray(source) ? { steps: source, command: '' } : source;
  return [...steps, command]
    .flatMap(placeholdersIn)
    .flatMap((each) => (each.kind === 'secret' ? each.name : []));
}
