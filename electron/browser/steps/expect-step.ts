import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator } from 'playwright-core';
import type { StepOf } from '#shared/steps';
import { clip } from '../clip';
import { isInViewport, readElementState } from '../portable/element-state';
import type { Tab } from '../tabs/tab';
import { atMost } from '../waiting';
import type { StepContext } from './context';
import { isAmbiguity, NoMatch, plainCause } from './explain';
import { locate } from './locate';

const FIRST_RETRY_MS = 10;
const LONGEST_RETRY_MS = 100;
const READ = { timeout: 1000 };
const ATTEMPT_LIMIT_MS = 3000;

type Expectation = StepOf<'expect'>;

const squeeze = (text: string): string =>
  text
    .replaceAll(/[\u200b\u00ad]/g, '')
    .replaceAll(/\s+/g, ' ')
    .trim();
const quote = (text: string | null | undefined): string =>
  typeof text === 'string' ? JSON.stringify(clip(text, 300)) : 'missing';
const cssName = (name: string): string =>
  name.startsWith('--') ? name : name.replaceAll(/[A-Z]/g, '-$&').toLowerCase();

async function checkStates(step: Expectation, element: Locator): Promise<void> {
  const states = [
    ['visible', step.visible, () => element.isVisible()],
    ['checked', step.checked, () => element.isChecked(READ)],
    ['enabled', step.enabled, () => element.isEnabled(READ)],
    ['in the viewport', step.in_viewport, () => element.evaluate(isInViewport, undefined, READ)],
  ] as const;
  for (const [name, wanted, read] of states) {
    if (wanted !== undefined && (await read()) !== wanted)
      throw new Error(`It is ${wanted ? 'not ' : ''}${name}.`);
  }
  if (step.value === undefined) return;
  const value = await element.inputValue(READ);
  if (value !== step.value) throw new Error(`Its value is ${quote(value)}.`);
}

/** A locator needs no script in the page's own world, and putting one there costs as much as a click. */
async function plainlyHasText(element: Locator, text: string): Promise<boolean> {
  const words = squeeze(text)
    .split(' ')
    .map((word) => RegExp.escape(word));
  return (await element.filter({ hasText: new RegExp(words.join('\\s+')) }).count()) === 1;
}

async function checkContent(
  { text, focused, attribute = {}, style = {} }: Expectation,
  element: Locator,
): Promise<void> {
  const names = { attribute: Object.keys(attribute), style: Object.keys(style).map(cssName) };
  if (text === undefined && focused === undefined && names.attribute.length + names.style.length === 0)
    return;
  const state = await element.evaluate(readElementState, names, READ);
  if (text !== undefined && !squeeze(state.text).includes(squeeze(text)))
    throw new Error(`Its text is ${quote(squeeze(state.text))}.`);
  if (focused !== undefined && state.focused !== focused)
    throw new Error(`It is ${focused ? 'not ' : ''}focused.`);
  for (const [name, wanted] of Object.entries(attribute)) {
    if (state.attribute[name] !== wanted)
      throw new Error(`Its attribute ${name} is ${quote(state.attribute[name])}.`);
  }
  for (const [name, wanted] of Object.entries(style)) {
    const actual = state.style[cssName(name)];
    if (actual !== wanted) throw new Error(`Its style ${name} is ${quote(actual)}.`);
  }
}

/** Whether the step asks for nothing that needs an element to be there. */
function holdsOfNothing(step: Expectation): boolean {
  const needsOne = [
    step.text,
    step.value,
    step.checked,
    step.enabled,
    step.focused,
    step.attribute,
    step.style,
  ];
  return !step.visible && !step.in_viewport && needsOne.every((condition) => condition === undefined);
}

async function check(step: Expectation, tab: Tab): Promise<true> {
  if (step.url !== undefined && !tab.url.includes(step.url)) throw new Error(`The address is ${tab.url}.`);
  if (!step.target) return true;
  const element = await locate(await tab.page, step.target);
  const count = await element.count();
  if (count === 0 && (step.count || !holdsOfNothing(step))) throw new NoMatch(step.target);
  if (step.count !== undefined && count !== step.count) throw new Error(`It matches ${count}.`);
  if (count === 0) return true;
  await checkStates(step, element);
  const isTextSettled = count === 1 && step.text && (await plainlyHasText(element, step.text));
  await checkContent(isTextSettled ? { ...step, text: undefined } : step, element);
  return true;
}

export async function expect(step: Expectation, context: StepContext): Promise<void> {
  const limitMs = step.timeout_seconds === undefined ? context.limitMs : step.timeout_seconds * 1000;
  const endMs = Date.now() + limitMs;
  for (let retryMs = FIRST_RETRY_MS; ; retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS)) {
    const attemptMs = Math.max(ATTEMPT_LIMIT_MS, endMs - Date.now());
    try {
      // The tab may have closed itself meanwhile, as a sign-in popup does.
      if (await atMost(attemptMs, check(step, context.tabs.current()))) return;
      throw new Error('The page gave no answer.');
    } catch (error) {
      if (
        isAmbiguity(error) ||
        /while parsing|Unknown engine|is not a ref/.test(plainCause(error)) ||
        Date.now() >= endMs
      )
        throw error;
    }
    await sleep(retryMs, undefined, { signal: context.signal });
  }
}
