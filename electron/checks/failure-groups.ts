import type { CheckFailure } from '#shared/features';

const MAX_GROUPS_TOLD = 12;
const MAX_FEATURES_TOLD = 8;
const FIRST_STEP_FAILURES_TO_ADVISE = 3;

interface Named {
  key: string;
  number: number;
  description: string;
}

/** Checks that fail at the same step, which one repair is likely to fix. */
export interface FailureGroup {
  failure: CheckFailure;
  features: Named[];
}

/** Largest group first. */
export function groupFailures(failed: { entry: Named; failure: CheckFailure }[]): FailureGroup[] {
  const groups = new Map<string, FailureGroup>();
  for (const { entry, failure } of failed) {
    const place = JSON.stringify([failure.flow, failure.step ?? failure.message]);
    const group = groups.get(place) ?? { failure, features: [] };
    group.features.push({ key: entry.key, number: entry.number, description: entry.description });
    groups.set(place, group);
  }
  return [...groups.values()].sort((a, b) => b.features.length - a.features.length);
}

export function describeFailure({ step, flow, place, message }: CheckFailure): string {
  if (!step) return message;
  const where = flow ? `in the flow "${flow}"` : place && `step ${place.number}`;
  const details = [where, place?.user && `as ${place.user}`].filter(Boolean).join(', ');
  return `Failed at: ${step}${details && ` (${details})`}\n${message}`;
}

function adviceFor({ failure, features }: FailureGroup): string | undefined {
  if (failure.flow)
    return `If the app changed on purpose, save_flow "${failure.flow}" again to fix them all.`;
  if (features.length === 1 || !failure.step) return undefined;
  return 'They share this step. If all now need to sign in or the like, save that as the flow "setup".';
}

/** For the model or a terminal, and of a bounded length. */
export function describeGroups(groups: FailureGroup[]): string {
  const told = groups.slice(0, MAX_GROUPS_TOLD).map((group) => {
    const names = group.features.map(({ number, description }) => `- ${number}. ${description}`);
    const more = names.length > MAX_FEATURES_TOLD && `- and ${names.length - MAX_FEATURES_TOLD} more`;
    const lines = [
      ...names.slice(0, MAX_FEATURES_TOLD),
      more,
      describeFailure(group.failure),
      adviceFor(group),
    ];
    return lines.filter(Boolean).join('\n');
  });
  const untold = groups.slice(MAX_GROUPS_TOLD).flatMap((group) => group.features.map(({ number }) => number));
  const atFirstStep = groups.filter(({ failure }) => failure.index === 0 && !failure.flow);
  return [
    ...told,
    untold.length > 0 && `Also failing: features ${untold.join(', ')}.`,
    atFirstStep.length >= FIRST_STEP_FAILURES_TO_ADVISE &&
      'Many fail at their first step, so look at the front page. If it now asks for a login or the like, save the way past that as the flow "setup".',
  ]
    .filter(Boolean)
    .join('\n\n');
}
