import { useState } from 'react';
import { errorMessage } from '#shared/error-message';

interface Attempt {
  /** Why the last attempt failed. */
  error?: string;
  isBusy: boolean;
  attempt: (work: () => Promise<unknown>) => void;
}

/** For a form or a button that shows its own wait and failure, and keeps what was typed. */
export function useAttempt(): Attempt {
  const [state, setState] = useState<Omit<Attempt, 'attempt'>>({ isBusy: false });
  function attempt(work: () => Promise<unknown>): void {
    setState({ isBusy: true });
    Promise.try(work).then(
      () => setState({ isBusy: false }),
      (error: unknown) => setState({ isBusy: false, error: errorMessage(error) }),
    );
  }
  return { ...state, attempt };
}
