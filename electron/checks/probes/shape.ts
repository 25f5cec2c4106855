// What the steps of a check say of its worth, with no replay.
import { isDeepStrictEqual } from 'node:util';
import type { CheckBody } from '#shared/features';
import { isAssertion, STEPS } from '#shared/step-table';
import type { Step } from '#shared/steps';
import { digestible } from '../rules';

const BACKS_OUT = /^(cancel|close|dismiss|discard|undo|back|reset|clear|keep\b.*|no\b.*|not now|escape)$/i;
const PROMISES_NO_CHANGE =
  /\b(cancel|dismiss|discard|undo|unchanged|nothing|never|no|not|cannot|stay|remain|refus|reject|ignor|prevent|block)(e?s|e?d|l?ing|led|e)?\b|n['’]t\b/i;

/** Something that the user of the app does. Going to a page, a flow and a condition only set the scene. */
export function isAction(step: Step): boolean {
  return STEPS[step.action].isInput === true || (step.action === 'request' && !isAssertion(step));
}

/** The check with those steps left out. What holds anyway holds soon, so it waits only briefly. */
export function without(
  check: CheckBody,
  isLeftOut: (step: Step, index: number) => boolean,
  seconds: number,
): CheckBody {
  const kept = check.steps?.filter((step, index) => !isLeftOut(step, index));
  const steps = kept?.map((step) =>
    step.action === 'expect' || step.action === 'mail'
      ? { ...step, timeout_seconds: Math.min(step.timeout_seconds ?? seconds, seconds) }
      : step,
  );
  return { ...check, steps };
}

/** Such a check rightly expects at its end what was there at its start, as when Cancel changes nothing. */
export function expectsNoChange({ steps = [] }: CheckBody, description: string): boolean {
  const last = steps.findLast(isAction);
  const target = last && 'target' in last ? last.target : undefined;
  const name = last?.action === 'press' ? last.key : (target?.name ?? target?.text ?? target?.label);
  return BACKS_OUT.test(name?.trim() ?? '') || PROMISES_NO_CHANGE.test(description);
}

/** Equal for two checks that do and assert the same, whatever they look at besides. */
export function substanceOf({ steps, command }: CheckBody): string {
  const asserted = steps?.slice(0, steps.findLastIndex(isAssertion) + 1);
  const matters = (step: Step): boolean =>
    STEPS[step.action].effect !== 'looks' || STEPS[step.action].claim !== undefined;
  return asserted ? digestible(asserted.filter(matters)) : JSON.stringify(command);
}

function readsBack(assertion: Step, entry: Step): boolean {
  if (assertion.action !== 'expect' || !('target' in entry)) return false;
  const {
    action: _action,
    target,
    timeout_seconds: _seconds,
    exact: _exact,
    visible: _visible,
    ...wanted
  } = assertion;
  if (!isDeepStrictEqual(target, entry.target)) return false;
  if (entry.action === 'check' || entry.action === 'uncheck')
    return isDeepStrictEqual(wanted, { checked: entry.action === 'check' });
  const entered = entry.action === 'select' ? entry.option : 'text' in entry ? entry.text : undefined;
  return [{ value: entered }, { text: entered }].some((same) => isDeepStrictEqual(wanted, same));
}

/** Whether all that it asserts is that fields hold what it put there, with nothing between that could have emptied them. */
export function onlyReadsBack({ steps = [] }: CheckBody): boolean {
  const isTrial = (step: Step): boolean =>
    STEPS[step.action].effect === 'navigates' || STEPS[step.action].claim === 'condition';
  const assertions = [...steps.entries()].filter(([, step]) => isAssertion(step));
  return (
    assertions.length > 0 &&
    assertions.every(([index, assertion]) => {
      const entered = steps.slice(0, index).findLastIndex((step) => readsBack(assertion, step));
      const between = steps.slice(entered + 1, index);
      const isFailing = steps.some(({ action }) => action === 'intercept' || action === 'offline');
      return entered >= 0 && !between.some(isTrial) && !isFailing;
    })
  );
}
