// The `expect` step, tried once.
import type { Locator, Page } from 'playwright-core';
import { readCopy } from './clipboard';
import { isInViewport, readElementState, readVisibleTexts, readWholeTexts } from './element-state';
import { BOUNDARY, firstGroup, hasText, quote, squeeze, type TextRules, Unmet } from './matching';
import type { Scenario } from './scenario';
import { atMost, ignore } from './time';
import type { Sent } from './traffic';

const READ = { timeout: 1000 };
const LEEWAY_PX = 1;
const MAX_LISTED_TEXTS = 20;

type Box = Record<'x' | 'y' | 'width' | 'height', number>;

export interface Expectation {
  /** In version 1, hidden text counts, and so does a number inside a longer one. */
  version?: 1 | 2;
  target?: Locator;
  /** The texts that the target was found by, which it has to show. */
  foundBy?: string[];
  text?: string;
  texts?: string[];
  value?: string;
  count?: number;
  visible?: boolean;
  checked?: boolean;
  enabled?: boolean;
  focused?: boolean;
  in_viewport?: boolean;
  attribute?: Record<string, string>;
  style?: Record<string, string>;
  box?: Partial<Box>;
  above?: Locator;
  left_of?: Locator;
  url?: string;
  clipboard?: string;
  download?: string;
  sent?: Sent;
  exact?: boolean;
  matches?: string;
  not?: boolean;
}

export interface Surroundings {
  /** The address of the current tab. */
  url: string;
  /** The current user's tabs. */
  pages(): Promise<Page[]>;
  scenario: Scenario;
}

/** No element matches the target. */
export class Absent extends Unmet {}

export const cssName = (name: string): string =>
  name.startsWith('--') ? name : name.replaceAll(/[A-Z]/g, '-$&').toLowerCase();

function checkText(
  subject: string,
  actual: string,
  { text, matches, ...rules }: TextRules & Pick<Expectation, 'text' | 'matches'>,
): void {
  const isMet =
    (text === undefined || hasText(actual, text, rules)) &&
    (matches === undefined || firstGroup(matches, rules.isData ? actual : squeeze(actual)) !== undefined);
  if (!isMet) throw new Unmet(`${subject} is ${quote(rules.isData ? actual : squeeze(actual))}.`);
}

function checkAddress({ url, exact, version, ...others }: Expectation, actual: string): void {
  const matches = others.target || others.download !== undefined ? undefined : others.matches;
  const contains = (text: string): boolean =>
    actual.includes(text) && (text === '' || hasText(actual, text, { version, isData: true }));
  const isSame = (text: string): boolean =>
    URL.canParse(text, actual) && new URL(text, actual).href === actual;
  const isMet =
    (url === undefined || (exact ? isSame(url) : contains(url))) &&
    (matches === undefined || firstGroup(matches, actual) !== undefined);
  if (!isMet) throw new Unmet(`The address is ${actual}.`);
}

async function checkClipboard({ clipboard, exact }: Expectation, pages: Page[]): Promise<void> {
  const frames = pages.flatMap((page) => page.frames());
  const copies = await Promise.all(
    frames.map((frame) => atMost(READ.timeout, frame.evaluate(readCopy).catch(ignore))),
  );
  const [latest] = copies.flatMap((copy) => copy ?? []).sort((a, b) => b.atMs - a.atMs);
  if (!latest && clipboard) throw new Unmet('The open pages have copied nothing.');
  checkText('What was copied', latest?.text ?? '', { text: clipboard, exact, isData: true });
}

async function checkDownload(
  { download = '', text, matches, exact }: Expectation,
  { downloads }: Scenario,
): Promise<void> {
  const latest = downloads.findLast(({ name }) => name.includes(download));
  const names = downloads.map(({ name }) => quote(name)).join(', ');
  if (!latest) throw new Unmet(names ? `The downloads are ${names}.` : 'Nothing was downloaded.');
  checkText(`The content of ${latest.name}`, await latest.text(), { text, matches, exact, isData: true });
}

async function checkStates(wanted: Expectation, element: Locator): Promise<void> {
  const states = [
    ['visible', wanted.visible, () => element.isVisible()],
    ['checked', wanted.checked, () => element.isChecked(READ)],
    ['enabled', wanted.enabled, () => element.isEnabled(READ)],
    ['in the viewport', wanted.in_viewport, () => element.evaluate(isInViewport, undefined, READ)],
  ] as const;
  for (const [name, state, read] of states) {
    if (state !== undefined && (await read()) !== state)
      throw new Unmet(`It is ${state ? 'not ' : ''}${name}.`);
  }
  if (wanted.value === undefined) return;
  const value = await element.inputValue(READ);
  if (value !== wanted.value) throw new Unmet(`Its value is ${quote(value)}.`);
}

async function checkProperties(
  { focused, attribute = {}, style = {} }: Expectation,
  element: Locator,
): Promise<void> {
  const names = { attribute: Object.keys(attribute), style: Object.keys(style).map(cssName) };
  if (focused === undefined && names.attribute.length + names.style.length === 0) return;
  const state = await element.evaluate(readElementState, names, READ);
  if (focused !== undefined && state.focused !== focused)
    throw new Unmet(`It is ${focused ? 'not ' : ''}focused.`);
  for (const [name, value] of Object.entries(attribute)) {
    if (state.attribute[name] !== value)
      throw new Unmet(`Its attribute ${name} is ${quote(state.attribute[name])}.`);
  }
  for (const [name, value] of Object.entries(style)) {
    const actual = state.style[cssName(name)];
    if (actual !== value) throw new Unmet(`Its style ${name} is ${quote(actual)}.`);
  }
}

async function boxOf(element: Locator, name: string): Promise<Box> {
  const box = (await element.isVisible()) && (await element.boundingBox(READ));
  if (!box) throw new Unmet(`${name} is missing or not visible.`);
  return box;
}

const describeBox = (box: Box): string =>
  Object.entries(box)
    .map(([name, px]) => `${name} ${Math.round(px)}`)
    .join(', ');

async function checkPlace({ box = {}, above, left_of }: Expectation, element: Locator): Promise<void> {
  const sides = Object.entries(box) as [keyof Box, number][];
  if (sides.length === 0 && !above && !left_of) return;
  const own = await boxOf(element, 'It');
  if (sides.some(([name, px]) => Math.abs(own[name] - px) > LEEWAY_PX))
    throw new Unmet(`Its box is ${describeBox(own)}.`);
  for (const [neighbour, start, size] of [
    [above, 'y', 'height'],
    [left_of, 'x', 'width'],
  ] as const) {
    const other = neighbour && (await boxOf(neighbour, 'The other element'));
    if (other && own[start] + own[size] > other[start] + LEEWAY_PX)
      throw new Unmet(`Its box is ${describeBox(own)}, and the other's is ${describeBox(other)}.`);
  }
}

/** Whether the step asks for nothing that needs an element to be there. */
function holdsOfNothing(wanted: Expectation): boolean {
  const { text, matches, value, checked, enabled, focused, attribute, style, box, above, left_of } = wanted;
  const needsOne = [text, matches, value, checked, enabled, focused, attribute, style, box, above, left_of];
  return (
    !wanted.count &&
    !wanted.texts?.length &&
    !wanted.visible &&
    !wanted.in_viewport &&
    needsOne.every((one) => one === undefined)
  );
}

/** The matches of the target that count, with their text if the step needs it. Null is the text of a hidden one. */
async function matchesOf(
  wanted: Expectation,
  target: Locator,
): Promise<{ index: number; text: string | null }[]> {
  const { version = 2, text, texts, matches } = wanted;
  const foundBy = version > 1 ? (wanted.foundBy ?? []).filter((words) => words.trim()) : [];
  if ([text, texts, matches, ...foundBy].every((one) => one === undefined))
    return Array.from({ length: await target.count() }, (_none, index) => ({ index, text: '' }));
  const all = await (version > 1
    ? target.evaluateAll(readVisibleTexts, BOUNDARY)
    : target.evaluateAll(readWholeTexts));
  const counted = all
    .map((one, index) => ({ index, text: one }))
    .filter((match) => foundBy.every((words) => hasText(match.text ?? '', words, { ignoresCase: true })));
  if (counted.length === 0 && all.length > 0 && !holdsOfNothing(wanted))
    throw new Unmet(
      `Its text is hidden, or part of a longer number. What shows is ${quote(squeeze(all[0] ?? ''))}.`,
    );
  return counted;
}

async function checkTarget(wanted: Expectation, target: Locator): Promise<void> {
  const { version, exact, text, texts, matches, count } = wanted;
  const found = await matchesOf(wanted, target);
  const [first] = found;
  if (!first && !holdsOfNothing(wanted)) throw new Absent('Nothing matches the target.');
  if (count !== undefined && found.length !== count) throw new Unmet(`It matches ${found.length}.`);
  const shown = found.flatMap((match) => match.text ?? []);
  if (
    texts &&
    (shown.length !== texts.length ||
      !texts.every((one, index) => hasText(shown[index] ?? '', one, { version, exact })))
  ) {
    const listed = shown.slice(0, MAX_LISTED_TEXTS).map((one) => quote(squeeze(one)));
    throw new Unmet(`The ${shown.length} that show are: ${listed.join(', ') || 'none'}.`);
  }
  if (!first) return;
  // Asking anything else of several matches is an error, which Playwright raises with a list of them.
  const element = found.length === 1 && wanted.foundBy ? target.nth(first.index) : target;
  await checkStates(wanted, element);
  if (text !== undefined || matches !== undefined) {
    if (found.length > 1) await element.isVisible();
    if (first.text === null && text !== '') throw new Unmet('It is not visible, so its text does not count.');
    checkText('Its text', first.text ?? '', { text, matches, exact, version });
  }
  await checkProperties(wanted, element);
  await checkPlace(wanted, element);
}

async function checkAll(wanted: Expectation, surroundings: Surroundings): Promise<void> {
  const { scenario } = surroundings;
  checkAddress(wanted, surroundings.url);
  if (wanted.sent) scenario.traffic.expectSent(wanted.sent);
  if (wanted.download !== undefined) await checkDownload(wanted, scenario);
  if (wanted.clipboard !== undefined) await checkClipboard(wanted, await surroundings.pages());
  if (wanted.target) await checkTarget(wanted, wanted.target);
}

/** Throws unless the expectation holds now. */
export async function checkExpectation(wanted: Expectation, surroundings: Surroundings): Promise<void> {
  try {
    await checkAll(wanted, surroundings);
  } catch (error) {
    if (wanted.not && error instanceof Unmet) return;
    throw error;
  }
  if (wanted.not) throw new Unmet('It holds, and the step expects that it does not.');
}
