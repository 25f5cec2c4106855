import { unlessAborted } from '../support/abort';
import type { Emitter } from '../support/emitter';

export const ignore = (): undefined => undefined;

/** Settles as `work` does, or gives undefined after `limitMs`. A blocked page answers nothing, not even with an error. */
export async function atMost<Value>(limitMs: number, work: Promise<Value>): Promise<Value | undefined> {
  const { promise: expired, resolve } = Promise.withResolvers<undefined>();
  const timer = setTimeout(resolve, limitMs);
  try {
    return await Promise.race([work, expired]);
  } finally {
    clearTimeout(timer);
  }
}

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
