import { unlessAborted } from '../support/abort';
import type { Emitter } from '../support/emitter';
import { atMost } from './portable/time';

/** Waits for `holds`, looking again on each of `changes`, and tells whether it came to hold. */
export async function until(
  changes: Emitter,
  holds: () => boolean,
  { limitMs, signal }: { limitMs?: number; signal: AbortSignal },
): Promise<boolean> {
  if (holds()) return true;
  const { promise, resolve } = Promise.withResolvers<boolean>();
  const subscription = changes.on(() => {
    if (holds()) resolve(true);
  });
  try {
    return (await unlessAborted(limitMs === undefined ? promise : atMost(limitMs, promise), signal)) ?? false;
  } finally {
    subscription[Symbol.dispose]();
  }
}
