import { useState } from 'react';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';

const MAX_MESSAGES = 50;
const MAX_MESSAGE_CHARACTERS = 5000;

/** What the user sent in each project, newest first. */
const useSent = create<Record<string, string[] | undefined>>()(
  persist(() => ({}), { name: 'history', version: 1 }),
);

export function rememberSent(project: string, text: string): void {
  if (!text || text.length > MAX_MESSAGE_CHARACTERS) return;
  useSent.setState(({ [project]: sent = [] }) => ({
    [project]: [text, ...sent.filter((older) => older !== text)].slice(0, MAX_MESSAGES),
  }));
}

/**
 * Gives a function that steps to an older or newer message. It gives nothing once the user has
 * written something of their own, so that stepping never loses a draft.
 */
export function useHistory(project: string, text: string): (step: 1 | -1) => string | undefined {
  const [recalledIndex, setRecalledIndex] = useState(-1);
  return (step) => {
    const sent = useSent.getState()[project] ?? [];
    if (text && text !== sent[recalledIndex]) return undefined;
    const index = (text ? recalledIndex : -1) + step;
    if (index < -1 || index >= sent.length) return undefined;
    setRecalledIndex(index);
    return sent[index] ?? '';
  };
}
