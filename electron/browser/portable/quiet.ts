type TimedWindow = Record<symbol, Map<unknown, number> | undefined>;

/** Notes when the short timers that input or loading started will fire: a debounce, a delayed alert. */
export function trackTimers(): void {
  const MAX_DELAY_MS = 500;
  const CAUSES = /click|^(key|mouse|pointer|drop|input|change|submit|load|DOMContentLoaded)/;
  const dueAt = new Map<unknown, number>();
  Object.defineProperty(window, Symbol.for('relevo.timers'), { value: dueAt, configurable: true });

  window.setTimeout = new Proxy(window.setTimeout, {
    apply(original, self, args: unknown[]) {
      const id: unknown = Reflect.apply(original, self, args);
      const delayMs = Number(args[1] ?? 0);
      const isSetOff = document.readyState === 'loading' || CAUSES.test(window.event?.type ?? '');
      if (!isSetOff || delayMs > MAX_DELAY_MS) return id;
      dueAt.set(id, performance.now() + delayMs);
      Reflect.apply(original, window, [() => dueAt.delete(id), delayMs]);
      return id;
    },
  });
  window.clearTimeout = new Proxy(window.clearTimeout, {
    apply(original, self, args: unknown[]) {
      dueAt.delete(args[0]);
      Reflect.apply(original, self, args);
    },
  });
}

export interface QuietOptions {
  timers: boolean;
  animations: boolean;
}

/** Resolves after a frame in which the document did not change, or soon in any case. */
export async function becomeQuiet({ timers, animations }: QuietOptions): Promise<void> {
  const MAX_CHANGING_MS = 300;
  const MAX_ANIMATION_MS = 1000;
  const MAX_FRAME_MS = 50;
  const pause = (ms: number): Promise<void> =>
    new Promise((resolve) => AbortSignal.timeout(Math.ceil(ms)).addEventListener('abort', () => resolve()));

  const dueAt = timers ? (window as unknown as TimedWindow)[Symbol.for('relevo.timers')] : undefined;
  if (dueAt?.size) await pause(Math.max(0, Math.max(...dueAt.values()) - performance.now()) + 1);

  if (animations) {
    const ending = document
      .getAnimations()
      .filter((one) => one.effect?.getComputedTiming().endTime !== Infinity);
    await Promise.race([Promise.allSettled(ending.map((one) => one.finished)), pause(MAX_ANIMATION_MS)]);
  }

  let changed = true;
  const observer = new MutationObserver(() => (changed = true));
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  for (const end = performance.now() + MAX_CHANGING_MS; changed && performance.now() < end;) {
    changed = false;
    await Promise.race([new Promise(requestAnimationFrame), pause(MAX_FRAME_MS)]);
  }
  observer.disconnect();
}
