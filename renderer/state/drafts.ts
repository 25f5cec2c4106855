import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { Attachment } from '#shared/events';
import { invoke } from './bridge';
import { activeSession, useActiveSession } from './sessions';

export interface Draft {
  text: string;
  attachments: Attachment[];
}

const SAVE_AFTER_MS = 300;
export const EMPTY_DRAFT: Draft = { text: '', attachments: [] };
export const MESSAGE_BOX_ID = 'message-box';

/** Unsent messages, by session. That of a new session goes by its project. */
const useDrafts = create<Record<string, Draft | undefined>>()(
  persist(() => ({}), { name: 'drafts', version: 1 }),
);

// Chromium writes its storage seconds later, and a crash would lose what was typed meanwhile.
let saving: ReturnType<typeof setTimeout> | undefined;
useDrafts.subscribe(() => {
  saving ??= setTimeout(() => {
    saving = undefined;
    void invoke('app.flushStorage', {});
  }, SAVE_AFTER_MS);
});

export function useDraft(project: string): Draft {
  return useDraftAt(useActiveSession(project) ?? project);
}

export function useDraftAt(key: string): Draft {
  return useDrafts((drafts) => drafts[key] ?? EMPTY_DRAFT);
}

export function updateDraft(
  project: string,
  change: (draft: Draft) => Partial<Draft>,
  session = activeSession(project),
): void {
  const key = session ?? project;
  const current = useDrafts.getState()[key] ?? EMPTY_DRAFT;
  const draft = { ...current, ...change(current) };
  useDrafts.setState({ [key]: draft.text || draft.attachments.length > 0 ? draft : undefined });
}

export function focusMessageBox(): void {
  document.getElementById(MESSAGE_BOX_ID)?.focus();
}

/** Adds to the message that the user is writing. */
export function attachToMessage(project: string, attachment: Attachment): void {
  updateDraft(project, ({ attachments }) => ({ attachments: [...attachments, attachment] }));
  focusMessageBox();
}
