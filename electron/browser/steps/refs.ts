import { mapTargets, type Step, type Target } from '#shared/steps';

/** The step, with each target that is a ref replaced by what `convert` makes of it. */
export function mapRefs(step: Step, convert: (ref: string, target: Target) => Target): Step {
  const map = (target: Target): Target => {
    const inner = target.within ? { ...target, within: map(target.within) } : target;
    return inner.ref === undefined ? inner : convert(inner.ref, inner);
  };
  return mapTargets(step, map);
}

export function refsIn(steps: Step[]): Set<string> {
  const refs = new Set<string>();
  for (const step of steps) {
    mapRefs(step, (ref, target) => {
      refs.add(ref);
      return target;
    });
  }
  return refs;
}

/** For a `resolve` that has to look in the page. */
export async function replaceRefs(steps: Step[], resolve: (ref: string) => Promise<Target>): Promise<Step[]> {
  const refs = refsIn(steps);
  const found = new Map(await Promise.all([...refs].map(async (ref) => [ref, await resolve(ref)] as const)));
  return steps.map((step) => mapRefs(step, (ref, target) => found.get(ref) ?? target));
}
