// Turns a check as it is saved into the steps that a browser runs.
import { randomBytes } from 'node:crypto';
import { type CheckBody, SETUP_FLOW } from '#shared/features';
import { type Step, stepSchema } from '#shared/steps';
import { dayFromToday } from '../export/suite/support/day';
import { CheckRefusal } from './rules';

const MAX_EXPANDED_STEPS = 2000;
const PLACEHOLDER = /\{\{\s*(unique|env\.\w+|today(?:\s*[+-]\s*\d{1,5})?)\s*\}\}/g;

export interface Flows {
  flowNames: string[];
  flow(name: string): Step[] | undefined;
}

/** A step and the flow that it comes from, if any. */
export interface PlannedStep {
  step: Step;
  flow?: string;
}

export function inlineFlows(steps: Step[], flows: Flows, trail: string[] = []): PlannedStep[] {
  const planned: PlannedStep[] = [];
  for (const step of steps) {
    if (step.action === 'use') planned.push(...stepsOfFlow(step.flow, flows, trail));
    else planned.push({ step, flow: trail.at(-1) });
    if (planned.length > MAX_EXPANDED_STEPS) {
      throw new CheckRefusal(`With their flows, these steps number over ${MAX_EXPANDED_STEPS}.`);
    }
  }
  return planned;
}

function stepsOfFlow(name: string, flows: Flows, trail: string[]): PlannedStep[] {
  if (trail.includes(name)) throw new CheckRefusal(`A flow uses itself: ${[...trail, name].join(' → ')}.`);
  const steps = flows.flow(name);
  if (steps) return inlineFlows(steps, flows, [...trail, name]);
  const known = flows.flowNames.join(', ') || 'none';
  throw new CheckRefusal(`There is no flow "${name}" (saved flows: ${known}). Save it with save_flow.`);
}

/** The setup flow comes first, unless the check opts out or calls it itself. */
export function withSetup({ steps = [], setup = true }: CheckBody, flows: Flows): Step[] {
  const callsSetup = steps.some((step) => step.action === 'use' && step.flow === SETUP_FLOW);
  const addsSetup = setup && !callsSetup && flows.flowNames.includes(SETUP_FLOW);
  return addsSetup ? [{ action: 'use', flow: SETUP_FLOW }, ...steps] : steps;
}

export function planCheck(check: CheckBody, flows: Flows): PlannedStep[] {
  return inlineFlows(withSetup(check, flows), flows);
}

/** With neither field it is `{{unique}}`. */
interface Placeholder {
  secret?: string;
  daysFromToday?: number;
}

function parsePlaceholder(name: string): Placeholder {
  if (name.startsWith('env.')) return { secret: name.slice('env.'.length) };
  return name === 'unique' ? {} : { daysFromToday: Number(name.replaceAll(/today|\s/g, '')) };
}

/** The plain stretches of a text, and between them its placeholders. */
export function splitAtPlaceholders(text: string): (string | Placeholder)[] {
  return text.split(PLACEHOLDER).map((piece, index) => (index % 2 ? parsePlaceholder(piece) : piece));
}

export function secretNamesIn(value: CheckBody | Step[]): string[] {
  return [...JSON.stringify(value).matchAll(PLACEHOLDER)].flatMap(
    ([, name = '']) => parsePlaceholder(name).secret ?? [],
  );
}

/** Fills in every placeholder, with one new token for `{{unique}}` in all its calls. */
export function placeholderFiller(secretOf: (name: string) => string): (text: string) => string {
  // Lower case and led by a letter, so that it suits a user name or an email address.
  const token = `u${randomBytes(5).toString('hex')}`;
  return (text) =>
    text.replaceAll(PLACEHOLDER, (_match, name: string) => {
      const { secret, daysFromToday } = parsePlaceholder(name);
      if (daysFromToday !== undefined) return dayFromToday(daysFromToday);
      return secret ? secretOf(secret) : token;
    });
}

export function mapStrings(step: Step, change: (text: string) => string): Step {
  const revive = (name: string, value: unknown): unknown =>
    typeof value === 'string' && name !== 'action' ? change(value) : value;
  return stepSchema.parse(JSON.parse(JSON.stringify(step), revive));
}
