import type { StepOf } from '#shared/steps';
import { scrollAround } from '../portable/element-state';
import { ignore } from '../waiting';
import type { StepContext } from './context';
import { locate } from './locate';

const SCROLL_SHARE_OF_VIEWPORT = 0.8;
const DRAG_MOVES = 5;

type PointerStep = StepOf<'click' | 'double_click' | 'right_click' | 'hover' | 'check' | 'uncheck'>;

export async function point({ action, target }: PointerStep, context: StepContext): Promise<void> {
  const element = await context.aim(target);
  const { timeout } = await context.act();
  // A navigation has a longer limit than an action, and is waited for afterwards.
  const options = { timeout, signal: context.signal, noWaitAfter: true };
  if (action === 'click') await element.click(options);
  else if (action === 'right_click') await element.click({ ...options, button: 'right' });
  else if (action === 'double_click') await element.dblclick(options);
  else if (action === 'hover') await element.hover(options);
  else await element.setChecked(action === 'check', options);
}

export async function fill({ target, text }: StepOf<'fill'>, context: StepContext): Promise<void> {
  const element = await context.aim(target);
  const { timeout } = await context.act();
  await element.fill(text, { timeout, signal: context.signal });
}

export async function press({ target, key }: StepOf<'press'>, context: StepContext): Promise<void> {
  if (target) await (await context.aim(target)).focus({ timeout: context.limitMs, signal: context.signal });
  const { page } = await context.act();
  // The keyboard has no time limit, so the key is released even after a dialog has held it for long.
  await page.keyboard.press(key);
}

export async function select({ target, option }: StepOf<'select'>, context: StepContext): Promise<void> {
  const element = await context.aim(target);
  const { timeout } = await context.act();
  await element.selectOption(option, { timeout, signal: context.signal });
}

/** The target is a file input, or whatever opens a file chooser. */
export async function upload({ target, files }: StepOf<'upload'>, context: StepContext): Promise<void> {
  const paths = files.map((file) => context.resolveFile(file));
  const element = await context.aim(target);
  const isInput = await element.evaluate((one) =>
    (one.closest('label')?.control ?? one).matches('input[type=file]'),
  );
  const { page, timeout } = await context.act();
  const options = { timeout, signal: context.signal };
  if (isInput) return element.setInputFiles(paths, options);
  const [chooser] = await Promise.all([
    page.waitForEvent('filechooser', options).catch(ignore),
    element.click(options),
  ]);
  if (!chooser) throw new Error('The target is not a file input, and clicking it opened no file chooser.');
  await chooser.setFiles(paths, options);
}

export async function drag({ target, to }: StepOf<'drag'>, context: StepContext): Promise<void> {
  const element = await context.aim(target);
  const { page, timeout } = await context.act();
  await element.dragTo(await locate(page, to), { timeout, signal: context.signal, steps: DRAG_MOVES });
}

export async function scroll({ target, by }: StepOf<'scroll'>, context: StepContext): Promise<void> {
  const element = target && (await context.aim(target));
  const { page, timeout } = await context.act();
  if (element && by === undefined) return element.scrollIntoViewIfNeeded({ timeout, signal: context.signal });
  const { width, height } = context.tab.placement.size;
  const byPx = by ?? height * SCROLL_SHARE_OF_VIEWPORT;
  if (element) return element.evaluate(scrollAround, byPx, { timeout });
  // Many apps scroll an inner box and never the document.
  const middle = await page.evaluateHandle(
    ({ x, y }) => {
      const root = document.documentElement;
      return root.scrollHeight > innerHeight ? root : (document.elementFromPoint(x, y) ?? root);
    },
    { x: width / 2, y: height / 2 },
  );
  await middle.evaluate(scrollAround, byPx);
}
