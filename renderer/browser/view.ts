import type { BrowserState, TabInfo } from '#shared/browser';

/** What each part of the pane is drawn from. */
export interface BrowserView {
  project: string;
  checkout: string;
  state: BrowserState;
  /** The active one. */
  tab?: TabInfo;
}
