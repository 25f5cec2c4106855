// One step, as Playwright code.
import type { Step, StepOf, Target } from '#shared/steps';
import { AUDIT_WIDTHS } from '#shared/visual';
import { call, filled, filledAddress, list, literal, options } from './literals';

const DRAG_MOVES = 5;
/** To Playwright, no time at all means no limit. */
const LEAST_TIMEOUT_MS = 100;

const optional = (text: string | undefined): string | undefined =>
  text === undefined ? undefined : filled(text);

function finder({ role, name, label, placeholder, text, test_id, css = '' }: Target): string {
  if (role !== undefined) return call('getByRole', filled(role), options({ name: optional(name) }));
  if (label !== undefined) return call('getByLabel', filled(label));
  if (placeholder !== undefined) return call('getByPlaceholder', filled(placeholder));
  if (text !== undefined) return call('getByText', filled(text));
  return test_id === undefined ? call('locator', filled(css)) : call('getByTestId', filled(test_id));
}

function locator(target: Target, outer: string): string {
  const { frame, within, has_text, nth } = target;
  const inFrame = frame === undefined ? outer : call(`${outer}.frameLocator`, filled(frame));
  return [
    within ? locator(within, inFrame) : inFrame,
    finder(target),
    has_text !== undefined && call('filter', options({ hasText: filled(has_text) })),
    nth !== undefined && (nth === 0 ? 'first()' : `nth(${nth})`),
  ]
    .filter(Boolean)
    .join('.');
}

const cssName = (name: string): string =>
  name.startsWith('--') ? name : name.replaceAll(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

function matchers(step: StepOf<'expect'>): string[][] {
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

function expectations(step: StepOf<'expect'>, page: string): string[] {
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

export function dialogCode({ accept, message, text, silence }: StepOf<'dialog'>): string {
  const answer = options({ message: optional(message), text: optional(text), silence });
  return call(`app.dialogs.${accept ? 'accept' : 'dismiss'}`, answer);
}

export type PlainStep = Exclude<Step, { action: 'dialog' | 'use' | 'evaluate' }>;

/** The promises that a step awaits, in order. `page` is the code for the current tab. */
export function stepCode(step: PlainStep, page: string): string[] {
  const target = 'target' in step && step.target ? locator(step.target, page) : undefined;
  switch (step.action) {
    case 'goto':
      return [call(`${page}.goto`, filledAddress(step.url))];
    case 'reload':
      return [`${page}.reload()`];
    case 'back':
      return [`${page}.goBack()`];
    case 'click':
    case 'hover':
    case 'check':
    case 'uncheck':
      return [`${target}.${step.action}()`];
    case 'double_click':
      return [`${target}.dblclick()`];
    case 'right_click':
      return [`${target}.click({ button: 'right' })`];
    case 'fill':
      return [call(`${target}.fill`, filled(step.text))];
    case 'press':
      return [call(`${target ?? `${page}.keyboard`}.press`, filled(step.key))];
    case 'select':
      return [call(`${target}.selectOption`, filled(step.option))];
    case 'upload':
      return [call('app.upload', locator(step.target, page), list(step.files.map(filled)))];
    case 'drag':
      return [call(`${target}.dragTo`, locator(step.to, page), options({ steps: DRAG_MOVES }))];
    case 'scroll':
      return [
        target && step.by === undefined
          ? `${target}.scrollIntoViewIfNeeded()`
          : call('app.scroll', options({ target, by: step.by })),
      ];
    case 'tab':
      return [`app.switchToTab(${step.index})`];
    case 'resize':
      return [call(`${page}.setViewportSize`, options({ width: step.width, height: step.height }))];
    case 'expect':
      return expectations(step, page);
    case 'match_screenshot': {
      const mask = step.mask && list(step.mask.map((each) => locator(each, page)));
      const how = options({
        fullPage: target ? undefined : step.full_page,
        mask,
        maxDiffPixelRatio: step.tolerance,
      });
      return [call(`expect(${target ?? page}).toHaveScreenshot`, `app.baseline(${literal(step.name)})`, how)];
    }
    case 'audit': {
      const widths = list((step.widths ?? AUDIT_WIDTHS).map(String));
      return [
        call(
          'expectCleanAudit',
          'app',
          options({ target, widths, ignore: step.ignore && list(step.ignore.map(literal)) }),
        ),
      ];
    }
    // In a replay nobody looks, but these wait for the page to go quiet.
    case 'snapshot':
    case 'screenshot':
      return ['app.settled({ timers: true })'];
    case 'console':
    case 'network':
      return [];
  }
}
