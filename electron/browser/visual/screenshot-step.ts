import { DESKTOP_SIZE, type Size } from '#shared/browser';
import type { StepOf } from '#shared/steps';
import { baselinePath, type Comparison } from '#shared/visual';
import type { StepContext, StepOutput } from '../steps/context';
import { locate } from '../steps/locate';
import { comparePictures, forModel } from './compare';
import { layOutAt } from './resizing';

const CAPTURE_LIMIT_MS = 15_000;
const MAX_CAPTURES = 8;

type MatchStep = StepOf<'match_screenshot'>;

/** Takes out what differs between a hidden replay, a watched one and the shared page on any screen. */
async function standardise({ tab, tabs }: StepContext, size: Size): Promise<Disposable> {
  const undo = new DisposableStack();
  undo.defer(() => {
    tab.devtools.post('Emulation.setScrollbarsHidden', { hidden: false });
    tab.emulateColorScheme(tabs.device.color_scheme);
    tab.placement.pinPixelRatio(false);
    tab.placement.resize(tabs.viewport);
  });
  try {
    tab.devtools.post('Emulation.setScrollbarsHidden', { hidden: true });
    tab.emulateColorScheme(tabs.device.color_scheme ?? 'light');
    tab.placement.pinPixelRatio(true);
    await layOutAt(tab, size);
    return undo.move();
  } finally {
    undo.dispose();
  }
}

/** Captures until the picture is the baseline, or twice the same. */
async function captureStill(
  step: MatchStep,
  baseline: Buffer | undefined,
  context: StepContext,
): Promise<Buffer> {
  const page = await context.tab.page;
  const element = step.target && (await context.aim(step.target));
  const mask = await Promise.all((step.mask ?? []).map((target) => locate(page, target)));
  const options = { animations: 'disabled', caret: 'hide', mask, timeout: CAPTURE_LIMIT_MS } as const;
  let previous: Buffer | undefined;
  for (let count = 0; count < MAX_CAPTURES; count++) {
    context.signal.throwIfAborted();
    const taken = await (element
      ? element.screenshot(options)
      : page.screenshot({ ...options, fullPage: step.full_page }));
    if (baseline?.equals(taken) || previous?.equals(taken)) return taken;
    if (step.tolerance && count === MAX_CAPTURES - 1) return taken;
    previous = taken;
  }
  throw new Error('The picture keeps changing. Put what moves, such as a clock or a video, under `mask`.');
}

/** A mismatch does not stop the steps, so that one replay gathers every picture that needs accepting. */
export async function matchScreenshot(step: MatchStep, context: StepContext): Promise<StepOutput> {
  const { tabs, visual, reader } = context;
  const size = tabs.viewport ?? DESKTOP_SIZE;
  const file = baselinePath(step.name, size, process.platform);
  const baseline = visual.baselineAt(file);
  using _standard = await standardise(context, size);
  const taken = await captureStill(step, baseline, context);
  const difference = baseline && !baseline.equals(taken) ? comparePictures(baseline, taken, file) : undefined;
  if (baseline && (difference?.share ?? 0) <= (step.tolerance ?? 0))
    return { text: 'It matches its baseline.' };

  const drawn = difference?.draw();
  const save = (bytes: Buffer): string => visual.pictures.save({ bytes, type: 'image/png' });
  const summary = difference?.summary ?? 'It has no baseline yet.';
  const comparison: Comparison = {
    file,
    summary,
    after: save(taken),
    before: baseline && save(baseline),
    difference: drawn && save(drawn),
  };
  const message = `${file}: ${summary}`;
  const shown = reader ? [taken, ...(drawn ? [drawn] : [])] : [];
  return {
    text: `${message} ${drawn ? 'See the page now, then the difference.' : 'See the picture.'}`,
    pictures: shown.map(forModel),
    mismatch: { message, comparison },
  };
}
