import { z } from 'zod';
import { command, project } from './command';

export const USER_CHECKOUT = 'user';

/** The id of one of a project's open checkouts. */
export const checkout = z.string().default(USER_CHECKOUT);

/** The user's folder, or a worktree that is open. */
export interface CheckoutView {
  id: string;
  /** The number of the lane whose worktree this is. */
  lane?: number;
  /** The sessions that a worktree is shown for, oldest first. All others belong to the user's folder. */
  sessions: string[];
  /** The session of a run whose work the files hold. */
  runSession?: string;
  isBusy: boolean;
  /** An agent's step waits for the user to hand the page back. */
  needsUser: boolean;
  /** The front page of its app, if Relevo has that running. */
  appUrl?: string;
}

export const checkoutCommands = {
  /** The user's folder comes first. */
  'checkouts.list': command({ project }).returns<CheckoutView[]>(),
};

export interface CheckoutPushes {
  'checkouts.list': { project: string; value: CheckoutView[] };
}
