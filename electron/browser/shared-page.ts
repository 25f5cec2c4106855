import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { session } from 'electron';
import { describeConditions } from '#shared/browser';
import {
  adviceOnUnknown,
  escapeUnknown,
  mapStrings,
  namesKeptBy,
  placeholdersIn,
} from '#shared/placeholders';
import { STEPS } from '#shared/step-table';
import type { Frame, Target, VersionedStep } from '#shared/steps';
import { unlessAborted } from '../support/abort';
import { Mutex } from '../support/mutex';
import type { CrashLog } from './crash-log';
import { newToken, type Scenario } from './portable/scenario';
import { atMost, ignore } from './portable/time';
import { AppStarts } from './reading/app-starts';
import { PageReader } from './reading/page-reader';
import { writeReport } from './reading/report';
import { Handover } from './sharing/handover';
import { lastingTarget } from './sharing/lasting-target';
import type { Stage } from './sharing/stage';
import type { App, Audience } from './steps/context';
import { locate } from './steps/locate';
import { StepRunner } from './steps/step-runner';
import { CookieJar } from './tabs/cookie-jar';
import type { AuthorizeOrigin } from './tabs/origin-guard';
import type { Partitions } from './tabs/partitions';
import { TabSet } from './tabs/tab-set';
import type { VisualResources } from './visual/resources';

/** More would crowd the conversation out of the context window. */
const MAX_PICTURES_PER_CALL = 12;
const REF_LOOKUP_LIMIT_MS = 5000;

export interface CallOptions {
  /** A session that has not seen the page is shown all of it. */
  sessionId: string;
  app: App;
  signal: AbortSignal;
  /** When the model last heard of the page. Its steps do not run over anything that the user has done since. */
  heardAtMs?: number;
  resolveFile: (path: string) => string;
  authorize: AuthorizeOrigin;
  /** Whether each step leaves a picture for the filmstrip. */
  frames: boolean;
}

export interface CallResult {
  text: string;
  failed: boolean;
  /** No step failed, but the user has used the page since the rest were planned. */
  isOvertaken: boolean;
  /** The step that failed, or that a dialog kept from running. */
  stoppedAt?: number;
  pictures: string[];
  frames: Frame[];
}

interface SharedPageOptions extends VisualResources {
  crashLog: CrashLog;
  projectFolder: string;
  headless: boolean;
  /** It begins with empty storage, and keeps nothing. */
  isTemporary: boolean;
  isRecorded?: boolean;
  stage: Stage;
  partitions: Partitions;
}

/** A page may well be about templates, so outside a check an unknown placeholder is typed as it stands. */
function withUnknownPlaceholdersAsText(
  given: VersionedStep[],
  { kept, unique }: Scenario,
): { steps: VersionedStep[]; notes: string[] } {
  const known = new Set(kept.keys());
  const notes = new Set<string>();
  const steps = given.map(({ step, version }) => {
    if (placeholdersIn(step).some(({ kind }) => kind === 'unique'))
      notes.add(`{{unique}} was ${unique} in this call.`);
    const plain = mapStrings(step, (text) =>
      escapeUnknown(text, known, (name) =>
        notes.add(`It was taken as text, but would fail a check: ${adviceOnUnknown(name, known)}`),
      ),
    );
    for (const name of namesKeptBy(step)) known.add(name);
    return { step: plain, version };
  });
  return { steps, notes: [...notes] };
}

/** The tabs that the agent and the user both drive. */
export class SharedPage {
  readonly tabs: TabSet;
  readonly handover: Handover;
  readonly cookies?: CookieJar;
  readonly reader = new PageReader();
  readonly #options: SharedPageOptions;
  readonly #calls = new Mutex();
  readonly #appStarts: AppStarts;
  readonly #routing: Disposable;
  #lastSessionId?: string;

  constructor(options: SharedPageOptions) {
    const { projectFolder, headless, isTemporary } = options;
    this.#options = options;
    // A second process on one profile silently loses its storage, and headless ones run side by side.
    const profile =
      headless || isTemporary
        ? session.fromPartition(`shared-${randomUUID()}`)
        : session.fromPath(path.join(projectFolder, 'browser-profile'));
    this.#routing = options.partitions.adopt(profile);
    this.tabs = new TabSet({
      session: profile,
      partitions: options.partitions,
      offscreen: headless,
      isCheck: false,
      isRecorded: options.isRecorded,
      downloadFolder: path.join(projectFolder, 'outputs'),
    });
    if (!isTemporary) this.cookies = new CookieJar(profile, path.join(projectFolder, 'cookies.json'));
    this.handover = new Handover(this.tabs);
    this.#appStarts = new AppStarts(this.tabs.journal);
  }

  /** Settles once a page can be opened. */
  get ready(): Promise<unknown> {
    return Promise.all([this.cookies?.loaded, this.#options.partitions.routed]);
  }

  /** Calls from several sessions take turns. */
  run(steps: VersionedStep[], call: CallOptions): Promise<CallResult> {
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
    this.#routing[Symbol.dispose]();
    this.tabs.dispose({ wasTaken: false });
    await this.cookies?.[Symbol.asyncDispose]();
  }

  async #run(
    given: VersionedStep[],
    { sessionId, app, signal, resolveFile, frames, heardAtMs }: CallOptions,
  ): Promise<CallResult> {
    const { tabs, handover, reader } = this;
    const { pictures, stage } = this.#options;
    signal.throwIfAborted();
    await this.ready;
    Object.assign(tabs.scenario, { app, unique: newToken() });
    this.#appStarts.beforeCall(app, !given[0] || STEPS[given[0].step.action].effect !== 'navigates');
    const isNewSession = sessionId !== this.#lastSessionId;
    // The steps of a session that has never seen the page rest on nothing that the user has finished with.
    const isPlannedBlind = isNewSession && !handover.userHasPage;
    const earlier = isPlannedBlind ? handover.actions.takeUntold() : [];
    const plannedAtMs = heardAtMs && isPlannedBlind ? Date.now() : heardAtMs;
    if (isNewSession) await this.#beginSession(signal);
    this.#lastSessionId = sessionId;
    if (tabs.scenario.clockOffsetMs !== 0 && app.controls && !app.hasClockMoved) {
      await tabs.moveClock({ set: 'now' });
      tabs.journal.note('The app has started anew, so the clock is back at the real time.');
    }
    const { steps, notes } = withUnknownPlaceholdersAsText(given, tabs.scenario);

    const runner = new StepRunner({
      tabs,
      app,
      newUser: { viewport: tabs.viewport, device: tabs.isRecorded ? { color_scheme: 'light' } : {} },
      signal,
      resolveFile,
      reader,
      pictures: frames ? pictures : undefined,
      visual: this.#options,
      crashLog: this.#options.crashLog,
      audience: this.#audience(plannedAtMs),
    });
    const journalId = tabs.journal.lastId;
    const outcome = await runner.run(steps).finally(() => stage.tabs === tabs && stage.announce(undefined));
    const report = writeReport({
      steps: given.map(({ step }) => step),
      notes,
      outcome,
      tabs,
      reader,
      journalId,
      userActions: [...earlier, ...handover.actions.takeUntold()],
    });
    const text = handover.actions.hidePasswords(await unlessAborted(report, signal));
    const taken = outcome.outputs.flatMap((output) => output.pictures ?? []);
    const cut = `\nOnly the last ${MAX_PICTURES_PER_CALL} of ${taken.length} pictures are shown. Take fewer in one call.`;
    return {
      text: taken.length > MAX_PICTURES_PER_CALL ? text + cut : text,
      failed: (outcome.failure ?? outcome.overtakenAt) !== undefined,
      isOvertaken: outcome.overtakenAt !== undefined,
      stoppedAt: outcome.failure?.index ?? outcome.blockedAt,
      pictures: taken.slice(-MAX_PICTURES_PER_CALL).map((picture) => pictures.save(picture)),
      frames: await runner.frames(),
    };
  }

  /** What another session set up would mislead this one. */
  async #beginSession(signal: AbortSignal): Promise<void> {
    const { tabs } = this;
    this.reader.forget();
    const left = describeConditions(tabs.conditions);
    if (left.length === 0) return;
    await this.handover.waitForTurn(signal);
    await tabs.resetConditions();
    tabs.journal.note(`What another session left in force has ended: ${left.join(', ')}.`);
  }

  #audience(plannedAtMs: number | undefined): Audience {
    const { handover, tabs } = this;
    const { stage } = this.#options;
    return {
      isWatching: () => stage.tabs === tabs && stage.isWatched,
      hasTakenOver: () => handover.userHasPage,
      hasOvertaken: () => plannedAtMs !== undefined && handover.actions.areNewsAt(plannedAtMs),
      async announce(caption, signal) {
        await handover.waitForTurn(signal);
        if (stage.tabs === tabs) stage.announce(caption);
      },
      show: (box, signal) => stage.point(box, signal),
    };
  }
}
