import { DESKTOP_SIZE } from '#shared/browser';
import { type CheckBody, SETUP_FLOW } from '#shared/features';
import type { AppReadiness, Pointed, RecorderState } from '#shared/recording';
import { isAssertion } from '#shared/step-table';
import type { Step } from '#shared/steps';
import { describePointed } from '../../browser/recorder/pointing';
import { StepFeed } from '../../browser/recorder/step-feed';
import type { SharedPage } from '../../browser/shared-page';
import { browsedApp } from '../../checks/browsed-app';
import { comparisonsOf } from '../../features/baselines/mismatches';
import { Emitter } from '../../support/emitter';
import type { Needs } from '../parts';
import { Draft } from './draft';
import type { Rehearsals, StagedRehearsal } from './rehearsals';
import { readinessOf, startForUser } from './user-start';

type Parts = Needs<'root' | 'workspace' | 'browser' | 'baselines' | 'files' | 'host' | 'stage' | 'secrets'>;

interface Recording {
  draft: Draft;
  feed: StepFeed;
  skipsSetup: boolean;
  rehearsal?: StagedRehearsal;
  /** The secrets that its replays have stored, which go again unless a feature keeps them. */
  storedSecrets: Set<string>;
  owned: DisposableStack;
}

/** Turns what the user does in the pane into a feature with a check of their own. */
export class Recorder implements Disposable {
  readonly changed = new Emitter();
  readonly #parts: Parts;
  readonly #rehearsals: Rehearsals;
  #recording?: Recording;
  #work?: { phase: 'starting' | 'replaying'; stop: AbortController };

  constructor(parts: Parts, rehearsals: Rehearsals) {
    this.#parts = parts;
    this.#rehearsals = rehearsals;
  }

  get readiness(): AppReadiness {
    return readinessOf(this.#parts);
  }

  get state(): RecorderState {
    const { draft, rehearsal } = this.#recording ?? {};
    return {
      phase: this.#work?.phase ?? (draft ? 'recording' : 'idle'),
      steps: draft?.steps ?? [],
      rehearsal,
    };
  }

  /** Begins where a replay will: on the front page of a new start, with empty storage, after the setup flow. */
  start({ start, setup }: { start?: string; setup: boolean }): Promise<void> {
    const { browser, files, secrets } = this.#parts;
    this.discard();
    return this.#during('starting', async (signal) => {
      const url = await startForUser(this.#parts, start, signal);
      signal.throwIfAborted();
      const hasFlow = files.read().flowNames.includes(SETUP_FLOW);
      using owned = new DisposableStack();
      const page = owned.use(browser.lendCleanPage());
      await this.#open(page.shared, url, hasFlow && setup, signal);
      page.shared.tabs.resize(page.viewport);
      const draft = new Draft(url, secrets.all());
      const feed = owned.use(new StepFeed(page.shared));
      owned.use(feed.fed.on((step) => this.#edit(() => draft.take(step))));
      this.#recording = { draft, feed, skipsSetup: !setup, storedSecrets: new Set(), owned: owned.move() };
    });
  }

  async point(): Promise<Pointed | undefined> {
    const { draft } = this.#current();
    const pointed = await this.#parts.browser.user.pickFor(describePointed);
    const redact = this.#parts.secrets.redactor();
    const hide = (text: string): string => draft.hide(redact(text));
    return pointed && { ...pointed, text: hide(pointed.text), value: pointed.value && hide(pointed.value) };
  }

  add(step: Step): void {
    this.#current().feed.add(step);
  }

  setSteps(steps: Step[]): void {
    const { draft } = this.#current();
    this.#edit(() => (draft.steps = steps));
  }

  replay(): Promise<void> {
    const recording = this.#current();
    const { draft, storedSecrets } = recording;
    if (!draft.steps.some(isAssertion))
      throw new Error('Nothing is expected yet. Point at something, and say what should be there.');
    this.#edit(() => draft.anchor());
    return this.#during('replaying', async (signal) => {
      for (const [name, value] of draft.newSecrets) {
        this.#parts.secrets.set(name, value);
        storedSecrets.add(name);
      }
      recording.rehearsal = await this.#rehearsals.rehearse(checkOf(recording), signal);
    });
  }

  /** Ends a start or a replay. */
  stop(): void {
    this.#work?.stop.abort();
    this.#work = undefined;
    this.changed.emit();
  }

  /** Gives the new feature's key. The screenshots that the user saw in the replay become baselines. */
  async file(description: string): Promise<string> {
    const recording = this.#current();
    const { baselines } = this.#parts;
    const check = checkOf(recording);
    const firsts = recording.rehearsal
      ? comparisonsOf(recording.rehearsal.verdict).filter(({ before }) => !before)
      : [];
    if (recording.rehearsal?.outcome === 'passes' && firsts.length > 0) {
      baselines.refuseTakenNames(check);
      await baselines.accept(firsts);
      await this.replay();
      if (recording.rehearsal?.outcome !== 'passes') {
        await baselines.remove(firsts);
        throw new Error(
          'The page looked different the second time. Mask what changes in the screenshot step, and replay.',
        );
      }
    }
    const { rehearsal, draft, storedSecrets } = recording;
    if (!rehearsal || rehearsal.outcome === 'broken') throw new Error('Replay the steps first.');
    const key = await this.#rehearsals.file({ description, check, by: 'user' }, rehearsal);
    for (const [name] of draft.newSecrets) storedSecrets.delete(name);
    this.discard();
    return key;
  }

  discard(): void {
    const recording = this.#recording;
    this.#recording = undefined;
    recording?.owned.dispose();
    for (const name of recording?.storedSecrets ?? []) this.#parts.secrets.set(name, undefined);
    this.stop();
  }

  [Symbol.dispose](): void {
    this.discard();
  }

  #current(): Recording {
    if (!this.#recording) throw new Error('Nothing is being recorded.');
    return this.#recording;
  }

  /** A verdict holds only for the steps that were replayed. */
  #edit(change: () => void): void {
    change();
    if (this.#recording) this.#recording.rehearsal = undefined;
    this.stop();
  }

  async #during(
    phase: 'starting' | 'replaying',
    task: (signal: AbortSignal) => Promise<void>,
  ): Promise<void> {
    const work = (this.#work = { phase, stop: new AbortController() });
    this.changed.emit();
    try {
      await task(work.stop.signal);
    } catch (error) {
      if (!work.stop.signal.aborted) throw error;
    } finally {
      if (this.#work === work) this.stop();
    }
  }

  async #open(page: SharedPage, url: string, setup: boolean, signal: AbortSignal): Promise<void> {
    const { workspace, secrets } = this.#parts;
    const app = browsedApp(this.#parts);
    const steps = app.expand([
      { action: 'goto', url },
      ...(setup ? [{ action: 'use', flow: SETUP_FLOW } as const] : []),
    ]);
    if (setup) page.tabs.resize(DESKTOP_SIZE);
    const { failed, frames } = await page.run(steps, {
      sessionId: 'recorder',
      app: app.underTest,
      frames: true,
      signal,
      resolveFile: (file) => workspace.resolve(file, 'read').absolute,
      authorize: () => Promise.resolve(),
    });
    const step = secrets.redactor()(frames.at(-1)?.caption ?? '');
    if (failed)
      throw new Error(`${frames.length > 1 ? 'The setup flow' : 'Opening the app'} failed at: ${step}`);
    page.handover.takeOver();
  }
}

function checkOf({ draft, skipsSetup }: Recording): CheckBody {
  return { steps: draft.steps, ...(skipsSetup && { setup: false }) };
}
