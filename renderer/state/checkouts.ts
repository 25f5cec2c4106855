// The Browser, Changes, Terminal, Console and Network panes show the checkout of the session on screen.
import { useEffect } from 'react';
import { create } from 'zustand';
import { type CheckoutView, USER_CHECKOUT } from '#shared/ipc/checkouts';
import { invoke, onPush } from './bridge';
import { activeSession, useActiveSession } from './sessions';

const USERS_FOLDER: CheckoutView = { id: USER_CHECKOUT, sessions: [], isBusy: false, needsUser: false };
const ONLY_USERS = [USERS_FOLDER];

const useStore = create<Record<string, CheckoutView[] | undefined>>(() => ({}));
/** Projects whose panes show the user's folder for now, whichever session is on screen. */
const useHeld = create<Record<string, boolean | undefined>>(() => ({}));

onPush('checkouts.list', ({ project, value }) => useStore.setState({ [project]: value }));

/** One component of a project's window calls this. */
export function useLoadCheckouts(project: string): void {
  useEffect(() => {
    void invoke('checkouts.list', { project }).then((value) => useStore.setState({ [project]: value }));
  }, [project]);
}

export function useCheckouts(project: string): CheckoutView[] {
  return useStore((projects) => projects[project] ?? ONLY_USERS);
}

export function checkoutOf(checkouts: CheckoutView[], session: string | undefined): CheckoutView {
  return (
    checkouts.find(({ sessions }) => session && sessions.includes(session)) ?? checkouts[0] ?? USERS_FOLDER
  );
}

export function useShownCheckout(project: string): CheckoutView {
  const session = useActiveSession(project);
  const isHeld = useHeld((projects) => projects[project]);
  return checkoutOf(useCheckouts(project), isHeld ? undefined : session);
}

/** The id of the checkout whose files the session on screen speaks of. */
export function activeCheckout(project: string): string {
  return checkoutOf(useStore.getState()[project] ?? ONLY_USERS, activeSession(project)).id;
}

/** For something that the user watches in their own folder while a worktree's session is on screen. */
export function holdUsersFolder(project: string, isHeld: boolean): void {
  useHeld.setState({ [project]: isHeld });
}

export function nameOfCheckout({ id, lane }: CheckoutView): string {
  if (id === USER_CHECKOUT) return 'Your folder';
  return lane === undefined ? 'Worktree' : `Lane ${lane}`;
}
