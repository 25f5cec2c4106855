// What makes a check worth replaying, as far as its text alone can tell.
import type { AppSettings, CheckBody, Feature } from '#shared/features';
import type { Step, Target } from '#shared/steps';

/** The check could not prove anything, whatever the app does. */
export class CheckRefusal extends Error {}

export function isAssertion(step: Step): boolean {
  if (step.action === 'dialog') return Boolean(step.message?.trim());
  return step.action === 'expect' || step.action === 'match_screenshot' || step.action === 'audit';
}

/** Equal for two checks that assert the same, however they get there and however long they wait. */
export function assertionsOf({ steps, command }: CheckBody): string {
  const claims = steps?.filter(isAssertion).map((step) => ({ ...step, timeout_seconds: undefined }));
  return JSON.stringify(claims ?? command, sortFields);
}

function sortFields(_name: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b)));
}

const holdsRef = (target?: Target): boolean => Boolean(target && (target.ref || holdsRef(target.within)));

export function usesRef(step: Step): boolean {
  if ('mask' in step && step.mask?.some(holdsRef)) return true;
  return ('target' in step && holdsRef(step.target)) || ('to' in step && holdsRef(step.to));
}

/** For the steps of a check and of a flow alike. */
export function refuseUnfitSteps(steps: Step[]): void {
  for (const step of steps) {
    if (step.action === 'evaluate') {
      throw new CheckRefusal('A check may not use `evaluate`. Do what a person would do in the page.');
    }
    if (usesRef(step))
      throw new CheckRefusal('A saved check may not hold a `ref`. Use a role, label or text.');
    if (step.action === 'goto' && /^\s*(?!https?:)[a-z][a-z+-]*:(?!\d)/i.test(step.url)) {
      throw new CheckRefusal('A check goes only to pages of the app. Give `goto` a path, such as /login.');
    }
  }
}

export function refuseUnfitCheck({ steps }: CheckBody, feature: Feature, settings: AppSettings): void {
  const hasPages = settings.pages !== false;
  if (!steps) {
    if (!hasPages || !feature.browser) return;
    throw new CheckRefusal(
      'This project has pages, so a feature is proven with `steps` in the browser. A command counts only where the ' +
        'user has marked the feature "browser": false, or the project has "pages": false (see configure_app).',
    );
  }
  if (!hasPages) throw new CheckRefusal('This project has no pages. Prove the feature with a `command`.');
  refuseUnfitSteps(steps);
  if (!steps.some(isAssertion)) {
    throw new CheckRefusal(
      'The check asserts nothing. Add an `expect`, or a `dialog` with `message`, for what the feature does. ' +
        'The assertions of a flow do not count.',
    );
  }
}

/** True only where it is certain. Any other check is tried on an empty page. */
export function needsContent(step: Step): boolean {
  if (step.action !== 'expect') return isAssertion(step);
  if (!step.target || step.count === 0 || step.visible === false) return false;
  const { name, label, placeholder, text, test_id, has_text } = step.target;
  return [step.text, step.value, name, label, placeholder, text, test_id, has_text].some((words) =>
    words?.trim(),
  );
}
