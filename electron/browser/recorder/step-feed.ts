import { DESKTOP_SIZE, type DialogAnswer, type DialogInfo, type Size } from '#shared/browser';
import type { Step } from '#shared/steps';
import { Emitter } from '../../support/emitter';
import type { SharedPage } from '../shared-page';
import type { UserAction } from '../sharing/user-actions';
import type { Tab } from '../tabs/tab';

export interface FedStep extends UserAction {
  /** It is a later state of the step before it, as when more has been typed. */
  replacesLast?: boolean;
}

/** Everything that a replay needs in order to do what the user does in a page, step by step. */
export class StepFeed {
  readonly fed = new Emitter<FedStep>();
  readonly #page: SharedPage;
  readonly #listeners = new DisposableStack();
  #tab?: Tab;
  #size: Size = DESKTOP_SIZE;
  #lastWasAction = false;

  constructor(page: SharedPage) {
    const { tabs, handover } = page;
    this.#page = page;
    this.#tab = tabs.active;
    // The input's own tab counts: by now a popup that it opened may be the active one.
    this.#listeners.use(tabs.observed.on(({ tab }) => this.#turnTo(tab)));
    this.#listeners.use(
      tabs.dialogs.answered.on(({ dialog, answer, password }) =>
        this.#onAnswer(dialog, answer, password !== undefined),
      ),
    );
    this.#listeners.use(
      handover.actions.added.on((action) => {
        // A tab counts once something is done in it.
        if (action.step.action === 'tab') return;
        if (/^(goto|back|reload)$/.test(action.step.action)) this.#turnTo(tabs.active);
        this.fed.emit({ ...action, replacesLast: action.replacesLast && this.#lastWasAction });
        this.#lastWasAction = true;
      }),
    );
  }

  /** For a step that the user asks for, about the page as it is now. */
  add(step: Step): void {
    this.#turnTo(this.#page.tabs.active);
    this.#feed({ step });
  }

  [Symbol.dispose](): void {
    this.#listeners.dispose();
  }

  #feed(action: UserAction): void {
    this.#lastWasAction = false;
    this.fed.emit(action);
  }

  /** A page is laid out by its width, so the replay takes that of the pane. The pane's height is an accident. */
  #turnTo(tab: Tab | undefined): void {
    const { all, viewport } = this.#page.tabs;
    if (!tab || !all.includes(tab)) return;
    if (tab !== this.#tab) this.#feed({ step: { action: 'tab', index: all.indexOf(tab) } });
    this.#tab = tab;
    const size = viewport ?? { ...DESKTOP_SIZE, width: tab.placement.size.width };
    if (size.width !== this.#size.width || size.height !== this.#size.height)
      this.#feed({ step: { action: 'resize', ...size } });
    this.#size = size;
  }

  #onAnswer(
    { kind, message }: DialogInfo,
    { accept, text, silence }: DialogAnswer,
    isPassword: boolean,
  ): void {
    const isPages = /^(alert|confirm|prompt)$/.test(kind);
    const hasReply = accept && (kind === 'prompt' || kind === 'sign-in');
    this.#feed({
      step: {
        action: 'dialog',
        accept,
        ...(isPages && message && { message }),
        ...(hasReply && { text }),
        ...(silence && { silence }),
      },
      isPassword,
    });
  }
}
