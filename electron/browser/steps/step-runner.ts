import { describeDialog } from '#shared/browser';
import { describeStep } from '#shared/describe-step';
import type { Frame, Step } from '#shared/steps';
import { unlessAborted } from '../../support/abort';
import { originOf } from '../address';
import { captureFrame } from '../pictures/capture';
import { atMost, ignore } from '../waiting';
import { ACTION_LIMIT_MS, type RunOptions, StepContext, type StepOutput } from './context';
import { explain } from './explain';
import { onlyLooks, perform } from './perform';
import { mapRefs } from './refs';
import { settle } from './settle';

/** These answer, or get out, while a dialog blocks the page. */
const WORKS_BESIDE_DIALOG = /^(dialog|goto|reload|snapshot|screenshot|console|network)$/;
/** These bound their own waiting. */
const HAS_OWN_LIMIT = /^(dialog|goto|reload|back|expect|tab)$/;
/** Capturing a frame of an offscreen view while its size changes crashes Chromium's compositor. */
const MAY_RESIZE = /^(resize|screenshot|match_screenshot|audit)$/;
const OVERRUN_MS = 3000;
const SLOW_STEP_LIMIT_MS = 30_000;

export interface RunOutcome {
  outputs: (StepOutput & { index: number })[];
  failure?: { index: number; message: string };
  /** The first step that an open dialog kept from running. */
  blockedAt?: number;
}

const DIALOG_OPENED = Symbol('dialog opened');

/** Runs one list of steps, in order, up to the first failure or unanswered dialog. */
export class StepRunner {
  readonly #options: RunOptions;
  readonly #frames: Promise<Frame>[] = [];
  /** The rest of an action that a dialog holds up. */
  #held?: Promise<unknown>;
  #unsettled = false;

  constructor(options: RunOptions) {
    this.#options = options;
  }

  /** Frames are taken beside the steps that follow them, so they are waited for last. */
  frames(): Promise<Frame[]> {
    return Promise.all(this.#frames);
  }

  async run(steps: Step[]): Promise<RunOutcome> {
    const { tabs, signal, audience } = this.#options;
    const openAtStart = tabs.dialogs.current;
    const outputs: RunOutcome['outputs'] = [];
    for (const [index, step] of steps.entries()) {
      try {
        if (MAY_RESIZE.test(step.action)) await this.frames();
        await audience?.announce(step, signal);
        const dialog = tabs.dialogs.current;
        if (dialog && dialog !== openAtStart && step.action !== 'dialog')
          return { outputs, blockedAt: index };
        if (dialog && !WORKS_BESIDE_DIALOG.test(step.action)) {
          throw new Error(`The dialog ${describeDialog(dialog)} is open, and blocks the page.`);
        }
        const output = await this.#runStep(step);
        if (output === DIALOG_OPENED) return { outputs, blockedAt: index };
        if (output) outputs.push({ ...output, index });
        await this.#settle(step, steps[index + 1]);
        this.#takeFrame(step, false);
      } catch (error) {
        signal.throwIfAborted();
        this.#takeFrame(step, true);
        return {
          outputs,
          failure: { index, message: await unlessAborted(explain(error, tabs.active), signal) },
        };
      }
    }
    return { outputs };
  }

  /** Gives DIALOG_OPENED if one opened before the step could have its effect. */
  async #runStep(step: Step): Promise<StepOutput | void | typeof DIALOG_OPENED> {
    const { tabs, signal, reader } = this.#options;
    const tab = tabs.current();
    const origin = originOf(tab.url);
    if (origin && !/^(goto|tab|back)$/.test(step.action))
      await unlessAborted(tabs.guard.require(origin), signal);

    const givenUp = new AbortController();
    const context = new StepContext(this.#options, tab, AbortSignal.any([signal, givenUp.signal]));
    const current = mapRefs(step, (ref, target) => ({ ...target, ref: reader?.heirOf(ref) ?? ref }));
    const work = perform(current, context);
    try {
      const bounded = HAS_OWN_LIMIT.test(step.action) ? work : this.#withinLimit(step, work);
      const waitsForDialogs = /^(dialog|goto|reload|back)$/.test(step.action);
      const output = await (waitsForDialogs
        ? unlessAborted(bounded, signal)
        : this.#unlessDialogOpens(bounded));
      if (output !== DIALOG_OPENED || !context.hasActed) return output;
      this.#held = work.catch(ignore);
    } catch (error) {
      // A button that closes its own popup has done its job.
      if (!(context.hasActed && tab.isClosed)) throw error;
    } finally {
      if (!context.hasActed) givenUp.abort();
    }
  }

  async #withinLimit<Value>(step: Step, work: Promise<Value>): Promise<Value> {
    const isSlow = onlyLooks(step) || step.action === 'evaluate' || this.#options.audience?.isWatching();
    const limitMs = isSlow ? SLOW_STEP_LIMIT_MS : (this.#options.limitMs ?? ACTION_LIMIT_MS) + OVERRUN_MS;
    const done = await atMost(
      limitMs,
      work.then((value) => ({ value })),
    );
    if (!done) throw new Error(`The page gave no answer within ${limitMs / 1000} s.`);
    return done.value;
  }

  async #unlessDialogOpens<Value>(work: Promise<Value>): Promise<Value | typeof DIALOG_OPENED> {
    const { tabs, signal } = this.#options;
    const before = tabs.dialogs.current;
    const { promise: opened, resolve } = Promise.withResolvers<typeof DIALOG_OPENED>();
    const subscription = tabs.changed.on(() => {
      if (tabs.dialogs.current && tabs.dialogs.current !== before) resolve(DIALOG_OPENED);
    });
    try {
      return await unlessAborted(Promise.race([opened, work]), signal);
    } finally {
      subscription[Symbol.dispose]();
    }
  }

  async #settle(step: Step, next: Step | undefined): Promise<void> {
    const { tabs, signal } = this.#options;
    this.#unsettled ||= !onlyLooks(step);
    if (!this.#unsettled || tabs.dialogs.current) return;
    const stop = new AbortController();
    const settled = async (): Promise<void> => {
      if (this.#held) await atMost(ACTION_LIMIT_MS, this.#held);
      await settle(tabs, next, AbortSignal.any([signal, stop.signal]));
    };
    if ((await this.#unlessDialogOpens(settled())) === DIALOG_OPENED) return stop.abort();
    this.#held = undefined;
    this.#unsettled = next?.action === 'expect' || next?.action === 'dialog';
  }

  #takeFrame(step: Step, failed: boolean): void {
    const { tabs, pictures, reader } = this.#options;
    if (!pictures) return;
    const dialog = tabs.dialogs.current;
    const frame: Frame = {
      caption: describeStep(reader?.named(step) ?? step),
      ...(failed && { failed }),
      ...(dialog && { dialog: dialog.message }),
    };
    const picture = tabs.active ? captureFrame(tabs.active) : Promise.resolve(undefined);
    this.#frames.push(
      picture.then((taken) => ({ ...frame, picture: taken && pictures.save(taken) })).catch(() => frame),
    );
  }
}
