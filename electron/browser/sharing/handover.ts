import { Mutex } from '../../support/mutex';
import type { Observation } from '../in-page/observer';
import { atMost, ignore } from '../portable/time';
import type { Tab } from '../tabs/tab';
import type { TabSet } from '../tabs/tab-set';
import { until } from '../waiting';
import { throughFrames } from './lasting-target';
import { type UserAction, UserActions } from './user-actions';

const FRAME_LOOKUP_LIMIT_MS = 500;

async function actionOf(
  tab: Tab,
  { step, isPassword, frameUrl }: Extract<Observation, { kind: 'step' }>,
): Promise<UserAction> {
  if (frameUrl === undefined || !('target' in step) || !step.target) return { step, isPassword };
  const frame = (await tab.page).frames().find((one) => one.parentFrame() && one.url() === frameUrl);
  const target =
    frame && (await atMost(FRAME_LOOKUP_LIMIT_MS, throughFrames(step.target, frame).catch(ignore)));
  return { step: { ...step, target: target ?? { ...step.target, frame: 'iframe' } }, isPassword };
}

/** Whose turn it is with the shared page. Touching it takes it, and the agent's steps wait until it is handed back. */
export class Handover {
  readonly actions = new UserActions();
  userHasPage = false;
  agentWaiting = false;
  readonly #tabs: TabSet;
  readonly #inOrder = new Mutex();

  constructor(tabs: TabSet) {
    this.#tabs = tabs;
    tabs.dialogs.answered.on(({ password }) => password && this.actions.notePassword(password));
    tabs.observed.on(({ tab, observation }) => {
      this.takeOver();
      if (observation.kind !== 'step') return;
      this.#inOrder.run(async () => this.actions.add(await actionOf(tab, observation))).catch(ignore);
    });
  }

  takeOver(): void {
    this.#tabs.setDriver('user');
    this.#set(true, this.agentWaiting);
  }

  handBack(): void {
    this.#set(false, this.agentWaiting);
  }

  async waitForTurn(signal: AbortSignal): Promise<void> {
    try {
      this.#set(this.userHasPage, this.userHasPage);
      await until(this.#tabs.changed, () => !this.userHasPage, { signal });
      this.#tabs.setDriver('agent');
    } finally {
      this.#set(this.userHasPage, false);
    }
  }

  #set(userHasPage: boolean, agentWaiting: boolean): void {
    if (userHasPage === this.userHasPage && agentWaiting === this.agentWaiting) return;
    this.userHasPage = userHasPage;
    this.agentWaiting = agentWaiting;
    this.#tabs.changed.emit();
  }
}
