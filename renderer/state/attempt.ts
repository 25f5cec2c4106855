import { useState, useTransition } from 'react';
import { errorMessage } from '#shared/error-message';

interface Attempt {
  /** Why the last attempt failed. */
  error?: string;
  isBusy: boolean;
  attempt: (work: () => Promise<unknown>) => void;
}

/** For a form that shows its own failure, and keeps what was typed. */
export function useAttempt(): Attempt {
  const [error, setError] = useState<string>();
  const [isBusy, start] = useTransition();
  function attempt(work: () => Promise<unknown>): void {
    setError(undefined);
    start(() =>
      Promise.try(work).then(
        () => undefined,
        (cause: unknown) => setError(errorMessage(cause)),
      ),
    );
  }
  return { error, isBusy, attempt };
}
