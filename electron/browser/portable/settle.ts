// Waiting for what a step set off, and no longer.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Request } from 'playwright-core';
import type { QuietOptions } from './quiet';
import { atMost, ignore } from './time';

const REQUESTS_LIMIT_MS = 3000;
const QUIET_LIMIT_MS = 3000;
const POLL_MS = 5;
/** A stream's body never ends, and nor does one that the page leaves unread. */
const BODY_GRACE_MS = 200;
const NOT_AWAITED = /^(eventsource|websocket|media|ping|image|font)$/;

/** A page, or a context with all of its pages. */
export interface RequestSource {
  on(event: 'request' | 'requestfinished' | 'requestfailed', listener: (request: Request) => void): unknown;
}

/** The requests and other work that the next step should wait for. */
export class Pending extends Set<object> {
  follow(source: RequestSource): void {
    source.on('request', (request) => {
      if (NOT_AWAITED.test(request.resourceType())) return;
      this.add(request);
      request.response().then(
        () => setTimeout(() => this.delete(request), BODY_GRACE_MS).unref(),
        () => this.delete(request),
      );
    });
    source.on('requestfinished', (request) => this.delete(request));
    source.on('requestfailed', (request) => this.delete(request));
  }

  track(work: Promise<unknown>): void {
    this.add(work);
    void work.catch(ignore).then(() => this.delete(work));
  }
}

/** The current tab, once its page has loaded. */
export interface LoadedPage {
  /** With no options, it only lets the page take in the input that was sent. */
  becomeQuiet(options: QuietOptions | undefined): Promise<unknown>;
  hasNavigated(): boolean;
}

interface Settling {
  /** Gives undefined when there is no page to wait for, or a dialog blocks it. */
  load(): Promise<LoadedPage | undefined>;
  pending: Pending;
  signal?: AbortSignal;
}

/** Each kind of wait includes those before it. Gives false if it gave up on a request, such as a long poll. */
export async function settle(
  wait: 'navigation' | 'requests' | 'timers' | 'animations',
  settling: Settling,
): Promise<boolean> {
  const { pending, signal } = settling;
  const isBrief = wait === 'navigation';
  const quiet = isBrief ? undefined : { timers: wait !== 'requests', animations: wait === 'animations' };
  let endMs: number | undefined;
  for (;;) {
    const page = await settling.load();
    if (!page) return true;
    await atMost(QUIET_LIMIT_MS, page.becomeQuiet(quiet).catch(ignore));
    signal?.throwIfAborted();
    endMs ??= Date.now() + REQUESTS_LIMIT_MS;
    if (Date.now() >= endMs) break;
    if (page.hasNavigated()) continue;
    if (isBrief || pending.size === 0) return true;
    while (pending.size > 0 && Date.now() < endMs) await sleep(POLL_MS, undefined, { signal });
  }
  if (isBrief || pending.size === 0) return true;
  // A long poll is waited for once.
  pending.clear();
  return false;
}
