import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { session } from 'electron';
import { describeStep } from '#shared/describe-step';
import type { Frame, Step, Target } from '#shared/steps';
import { unlessAborted } from '../support/abort';
import { Mutex } from '../support/mutex';
import { PageReader } from './reading/page-reader';
import { writeReport } from './reading/report';
import { Handover } from './sharing/handover';
import { lastingTarget } from './sharing/lasting-target';
import type { Stage } from './sharing/stage';
import type { Audience } from './steps/context';
import { locate } from './steps/locate';
import { StepRunner } from './steps/step-runner';
import { CookieJar } from './tabs/cookie-jar';
import type { AuthorizeOrigin } from './tabs/origin-guard';
import { TabSet } from './tabs/tab-set';
import type { VisualResources } from './visual/resources';
import { atMost, ignore } from './waiting';

/** More would crowd the conversation out of the context window. */
const MAX_PICTURES_PER_CALL = 12;
const REF_LOOKUP_LIMIT_MS = 5000;

export interface CallOptions {
  /** A session that has not seen the page is shown all of it. */
  sessionId: string;
  signal: AbortSignal;
  resolveFile: (path: string) => string;
  authorize: AuthorizeOrigin;
  /** Whether each step leaves a picture for the filmstrip. */
  frames: boolean;
}

export interface CallResult {
  text: string;
  failed: boolean;
  pictures: string[];
  frames: Frame[];
}

interface SharedPageOptions extends VisualResources {
  projectFolder: string;
  headless: boolean;
  /** It begins with empty storage, and keeps nothing. */
  isTemporary: boolean;
  stage: Stage;
}

/** The tabs that the agent and the user both drive. */
export class SharedPage {
  readonly tabs: TabSet;
  readonly handover: Handover;
  readonly cookies?: CookieJar;
  readonly reader = new PageReader();
  readonly #options: SharedPageOptions;
  readonly #calls = new Mutex();
  #lastSessionId?: string;

  constructor(options: SharedPageOptions) {
    const { projectFolder, headless, isTemporary } = options;
    this.#options = options;
    // A second process on one profile silently loses its storage, and headless ones run side by side.
    const profile =
      headless || isTemporary
        ? session.fromPartition(`shared-${randomUUID()}`)
        : session.fromPath(path.join(projectFolder, 'browser-profile'));
    this.tabs = new TabSet({
      session: profile,
      offscreen: headless,
      downloadFolder: path.join(projectFolder, 'outputs'),
    });
    if (!isTemporary) this.cookies = new CookieJar(profile, path.join(projectFolder, 'cookies.json'));
    this.handover = new Handover(this.tabs);
  }

  /** Calls from several sessions take turns. */
  run(steps: Step[], call: CallOptions): Promise<CallResult> {
    const work = this.#calls.run(() => this.tabs.guard.during(call.authorize, () => this.#run(steps, call)));
    return unlessAborted(work, call.signal);
  }

  async lastingTargetOf(ref: string): Promise<Target> {
    const inPage = async (): Promise<Target | undefined> => {
      const page = await this.tabs.active?.page;
      const element = page && (await locate(page, { ref: this.reader.heirOf(ref) }));
      return page && element && (await element.count()) > 0 ? lastingTarget(page, element) : undefined;
    };
    const found = this.tabs.dialogs.current
      ? undefined
      : await atMost(REF_LOOKUP_LIMIT_MS, inPage().catch(ignore));
    const target = found ?? this.reader.nameOf(ref);
    if (!target)
      throw new Error(
        `The ref ${ref} is not in the open page. Name its element by role and name, label or text.`,
      );
    return target;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.tabs[Symbol.dispose]();
    await this.cookies?.[Symbol.asyncDispose]();
  }

  async #run(steps: Step[], { sessionId, signal, resolveFile, frames }: CallOptions): Promise<CallResult> {
    const { tabs, handover, reader } = this;
    const { pictures, stage } = this.#options;
    signal.throwIfAborted();
    await this.cookies?.loaded;
    if (sessionId !== this.#lastSessionId) reader.forget();
    this.#lastSessionId = sessionId;

    const runner = new StepRunner({
      tabs,
      signal,
      resolveFile,
      reader,
      pictures: frames ? pictures : undefined,
      visual: this.#options,
      audience: this.#audience(),
    });
    const journalId = tabs.journal.lastId;
    const outcome = await runner.run(steps).finally(() => stage.tabs === tabs && stage.announce(undefined));
    const report = writeReport({
      steps,
      outcome,
      tabs,
      reader,
      journalId,
      userActions: handover.actions.takeUntold(),
    });
    const text = handover.actions.hidePasswords(await unlessAborted(report, signal));
    const taken = outcome.outputs.flatMap((output) => output.pictures ?? []);
    const cut = `\nOnly the last ${MAX_PICTURES_PER_CALL} of ${taken.length} pictures are shown. Take fewer in one call.`;
    return {
      text: taken.length > MAX_PICTURES_PER_CALL ? text + cut : text,
      failed: outcome.failure !== undefined,
      pictures: taken.slice(-MAX_PICTURES_PER_CALL).map((picture) => pictures.save(picture)),
      frames: await runner.frames(),
    };
  }

  #audience(): Audience {
    const { stage } = this.#options;
    const isOnStage = (): boolean => stage.tabs === this.tabs;
    let caption = '';
    const takeTurn = async (signal: AbortSignal): Promise<void> => {
      await this.handover.waitForTurn(signal);
      if (isOnStage()) stage.announce(caption);
    };
    return {
      isWatching: () => isOnStage() && stage.isWatched,
      announce: (step, signal) => {
        caption = describeStep(this.reader.named(step));
        return takeTurn(signal);
      },
      show: async (box, signal) => {
        await stage.point(box, signal);
        // The user may have reached for the page on seeing where the pointer was going.
        if (this.handover.userHasPage) await takeTurn(signal);
      },
    };
  }
}
