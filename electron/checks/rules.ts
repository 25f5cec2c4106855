// What makes a check worth replaying, as far as its text alone can tell.
import type { AppSettings, Check, CheckBody, Feature } from '#shared/features';
import { adviceOnUnknown, namesKeptBy, placeholdersIn } from '#shared/placeholders';
import { addressOf, isAssertion, STEPS } from '#shared/step-table';
import { ACTIONS, type Step, type StepOf } from '#shared/steps';
import { refsIn } from '../browser/steps/refs';

/** The check could not prove anything, whatever the app does. */
export class CheckRefusal extends Error {}

const isCondition = (step: Step): boolean => STEPS[step.action].claim === 'condition';

export function digestible(steps: Step[]): string {
  return JSON.stringify(
    steps.map((step) => ({ ...step, timeout_seconds: undefined })),
    sortFields,
  );
}

/**
 * Equal for two checks that assert the same under the same conditions, however they get there and however long they
 * wait. Without its `intercept` or its second user, a check that asserts the same proves something else.
 */
export function assertionsOf({ steps, command }: CheckBody): string {
  return steps
    ? digestible(steps.filter((step) => isAssertion(step) || isCondition(step)))
    : JSON.stringify(command);
}

/** Equal for two lists of steps that set the same conditions. */
export const conditionsOf = (steps: Step[]): string => digestible(steps.filter(isCondition));

function sortFields(_name: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b)));
}

export const usesRef = (step: Step): boolean => refsIn([step]).size > 0;

/** For the steps of a check and of a flow alike. */
export function refuseUnfitSteps(steps: Step[], { pages = true }: AppSettings): void {
  for (const step of steps) {
    if (step.action === 'evaluate') {
      throw new CheckRefusal('A check may not use `evaluate`. Do what a person would do in the page.');
    }
    if (usesRef(step))
      throw new CheckRefusal('A saved check may not hold a `ref`. Use a role, label or text.');
    if (/^\s*(?!https?:)[a-z][a-z+-]*:(?![\d$])/i.test(addressOf(step) ?? '')) {
      throw new CheckRefusal(
        `A check goes only to pages of the app. Give \`${step.action}\` a path, such as /login.`,
      );
    }
    if (!pages && !STEPS[step.action].needsNoPage) {
      const possible = ACTIONS.filter((action) => STEPS[action].needsNoPage).join(', ');
      throw new CheckRefusal(
        `This project has no pages, so \`${step.action}\` cannot run. Prove the feature with a \`command\`, or with these steps: ${possible}.`,
      );
    }
  }
}

/** Each value has to be kept before it is used. */
export function refuseUnknownPlaceholders(steps: (Step | string)[]): void {
  const kept = new Set<string>();
  for (const step of steps) {
    for (const placeholder of placeholdersIn(step)) {
      if (placeholder.kind === 'kept' && !kept.has(placeholder.name))
        throw new CheckRefusal(adviceOnUnknown(placeholder.name, kept));
    }
    if (typeof step !== 'string') for (const name of namesKeptBy(step)) kept.add(name);
  }
}

/** A command can pass without the app, so where there are pages somebody has to agree that steps cannot do it. */
export function needsAgreement({ command }: CheckBody, feature: Feature, settings: AppSettings): boolean {
  return command !== undefined && settings.pages !== false && feature.browser;
}

export function refuseUnfitCheck(
  check: CheckBody & Pick<Check, 'approved_by'>,
  feature: Feature,
  settings: AppSettings,
): void {
  const { steps } = check;
  if (needsAgreement(check, feature, settings) && !check.approved_by) {
    throw new CheckRefusal(
      'This project has pages, so a feature is proven with `steps` in the browser. A command counts only once the reviewer or the ' +
        'user has agreed to it in verify_feature, or where the user has marked the feature "browser": false.',
    );
  }
  if (!steps) return;
  refuseUnfitSteps(steps, settings);
  if (!steps.some(isAssertion)) {
    throw new CheckRefusal(
      'The check asserts nothing. Add an `expect`, a `mail`, a `request` with `status`, `text` or `response`, or a `dialog` with ' +
        '`message`, for what the feature does. The assertions of a flow do not count.',
    );
  }
}

function expectsContent({ target, ...wanted }: StepOf<'expect'>): boolean {
  if (wanted.not) return false;
  if (wanted.sent || wanted.download !== undefined || wanted.clipboard?.trim()) return true;
  if (!target || wanted.count === 0 || wanted.visible === false || wanted.texts?.length === 0) return false;
  const { name, label, placeholder, text, test_id, has_text } = target;
  return [
    wanted.text,
    wanted.value,
    ...(wanted.texts ?? []),
    name,
    label,
    placeholder,
    text,
    test_id,
    has_text,
  ].some((words) => words?.trim());
}

/** True only where it is certain. Any other check is tried on an empty page. */
export function needsContent(step: Step): boolean {
  return step.action === 'expect' ? expectsContent(step) : isAssertion(step);
}

/** Whether `check` makes all the claims of `earlier`, in order and under the same conditions, whatever it adds. */
export function keepsClaimsOf(earlier: CheckBody, check: CheckBody): boolean {
  const claimsOf = ({ steps = [] }: CheckBody): Step[] =>
    steps.filter((step) => isAssertion(step) || isCondition(step));
  const due = claimsOf(earlier);
  if (due.length === 0) return false;
  for (const step of claimsOf(check)) {
    if (due[0] && digestible([step]) === digestible([due[0]])) due.shift();
    else if (due.length > 0 && isCondition(step)) return false;
  }
  return due.length === 0;
}
