import { type ReactNode, useState } from 'react';
import type { SessionRef } from '../sessions/session-actions';
import { invoke } from '../state/bridge';
import { Confirmation, formatCount } from '../ui';

const MAX_FILES_NAMED = 8;

interface EditsGuard {
  /** Does `work`, after asking if it would replace changes that are not the session's own. */
  guard: (work: () => Promise<unknown>) => Promise<void>;
  question: ReactNode;
}

/** For a rewind to the message `seq` or, without one, for undoing the last rewind. */
export function useEditsGuard(ref: SessionRef, seq?: number): EditsGuard {
  const [asked, setAsked] = useState<{ files: string[]; work: () => Promise<unknown> }>();
  async function guard(work: () => Promise<unknown>): Promise<void> {
    const files = await invoke('session.editsAtRisk', { ...ref, seq });
    if (files.length > 0) setAsked({ files, work });
    else await work();
  }
  if (!asked) return { guard, question: null };

  const { files, work } = asked;
  const names =
    files.slice(0, MAX_FILES_NAMED).join(', ') + (files.length > MAX_FILES_NAMED ? ' and more' : '');
  const isUndo = seq === undefined;
  const question = (
    <Confirmation
      title={`Replace your changes to ${formatCount(files.length, 'file')}?`}
      description={
        isUndo
          ? `Changed since the rewind: ${names}. Those changes would be lost.`
          : `Changed outside this session: ${names}. Undo rewind brings those changes back.`
      }
      action={isUndo ? 'Undo anyway' : 'Rewind them too'}
      isDanger={isUndo}
      onAgree={work}
      onClose={() => setAsked(undefined)}
    />
  );
  return { guard, question };
}
