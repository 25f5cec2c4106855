import { create } from 'zustand';
import type { UserMessage } from '#shared/events';
import { invoke } from '../state/bridge';
import { focusMessageBox, updateDraft } from '../state/drafts';
import { activeSession, showSession } from '../state/sessions';
import { showToast } from '../state/toasts';

/** One session of one project, as commands name it. */
export interface SessionRef {
  project: string;
  session: string;
}

/** The session that is shown. Throws if it has not begun. */
export function startedSession(project: string): SessionRef {
  const session = activeSession(project);
  if (!session) throw new Error('This session has no messages yet. Send one first.');
  return { project, session };
}

export const useSessionDialog = create<{ open?: 'search' | 'rename' | 'delete' }>(() => ({}));

export function openSessionDialog(open: 'search' | 'rename' | 'delete' | undefined): void {
  useSessionDialog.setState({ open });
}

/** The event that a search has led to, until the conversation has scrolled there. */
export const useFoundEvent = create<{ found?: { session: string; seq: number } }>(() => ({}));

/** By project: whether the session that the next message creates gets a worktree, and whether that is being made. */
export const useNewSession = create<Record<string, 'worktree' | 'copying' | undefined>>(() => ({}));

export function startNewSession(project: string, place?: 'worktree'): void {
  useNewSession.setState({ [project]: place });
  showSession(project, undefined);
  focusMessageBox();
}

/** Puts messages back in the message box, ahead of what is already written there. */
export function returnToDraft(
  { project, session }: { project: string; session: string | undefined },
  messages: readonly Pick<UserMessage, 'text' | 'attachments'>[],
): void {
  updateDraft(
    project,
    (draft) => ({
      text: [...messages, draft].flatMap(({ text }) => text || []).join('\n\n'),
      attachments: [...messages, draft].flatMap(({ attachments }) => attachments),
    }),
    session,
  );
  focusMessageBox();
}

export async function stopTurn(ref: SessionRef): Promise<void> {
  returnToDraft(ref, await invoke('session.stop', ref));
}

export async function exportSession(ref: SessionRef): Promise<void> {
  const path = await invoke('session.export', ref);
  if (path) showToast(`Saved to ${path}`);
}
