// An `expect` step, as Playwright code.
import { type StepOf, type StepVersion, textsOf } from '#shared/steps';
import { cssName } from '../browser/portable/expectation';
import { call, fields, filled, literal, options } from './literals';
import { locator } from './locator-code';

/** To Playwright, no time at all means no limit. */
const LEAST_TIMEOUT_MS = 100;

type Expectation = StepOf<'expect'>;

/** Whether Playwright's own assertions give the verdict of a replay. */
function fitsPlaywright(step: Expectation, version: StepVersion): boolean {
  const { not, exact, matches, texts, box, above, left_of, clipboard, download, sent } = step;
  const readsText = step.text !== undefined || step.url !== undefined || textsOf(step.target) !== undefined;
  const others = [not, exact, matches, texts, box, above, left_of, clipboard, download, sent];
  return (
    others.every((field) => field === undefined) && step.text?.trim() !== '' && (version === 1 || !readsText)
  );
}

function matchers(step: Expectation): string[][] {
  const state = (wanted: boolean | undefined, yes: string, no = `not.${yes}`): string[][] =>
    wanted === undefined ? [] : [[wanted ? yes : no]];
  return [
    ...(step.count === undefined ? [] : [['toHaveCount', String(step.count)]]),
    ...state(step.visible, 'toBeVisible', 'toBeHidden'),
    ...state(step.checked, 'toBeChecked'),
    ...state(step.enabled, 'toBeEnabled', 'toBeDisabled'),
    ...state(step.focused, 'toBeFocused'),
    ...state(step.in_viewport, 'toBeInViewport'),
    ...(step.text === undefined ? [] : [['toContainText', filled(step.text)]]),
    ...(step.value === undefined ? [] : [['toHaveValue', filled(step.value)]]),
    ...Object.entries(step.attribute ?? {}).map(([name, value]) => [
      'toHaveAttribute',
      literal(name),
      filled(value),
    ]),
    ...Object.entries(step.style ?? {}).map(([name, value]) => [
      'toHaveCSS',
      literal(cssName(name)),
      filled(value),
    ]),
  ];
}

function playwrightExpectations(step: Expectation, page: string): string[] {
  const { url, target, timeout_seconds: seconds } = step;
  const timeout = options({
    timeout: seconds === undefined ? undefined : Math.max(LEAST_TIMEOUT_MS, Math.round(seconds * 1000)),
  });
  const ofAddress =
    url === undefined
      ? []
      : [call(`expect(${page}).toHaveURL`, `(url) => url.href.includes(${filled(url)})`, timeout)];
  const subject = target && `expect(${locator(target, page)})`;
  return [
    ...ofAddress,
    ...matchers(step).map(([name, ...args]) => call(`${subject}.${name}`, ...args, timeout)),
  ];
}

export function expectations(step: Expectation, version: StepVersion, page: string): string[] {
  if (fitsPlaywright(step, version)) return playwrightExpectations(step, page);
  const { action: _action, target, above, left_of, ...rest } = step;
  const find = (given: typeof target): string | undefined => given && locator(given, page);
  const wanted = {
    target: find(target),
    ...fields({
      ...rest,
      foundBy: version > 1 ? textsOf(target) : undefined,
      version: version === 1 ? version : undefined,
    }),
    above: find(above),
    left_of: find(left_of),
  };
  return [call('app.expect', options(wanted))];
}
