// A clock that a step can move. It runs in the page, so each function stands alone.

interface PageClock {
  offsetMs: number;
  moveTo(offsetMs: number): Promise<void>;
}

/**
 * Puts the page's time `offsetMs` from the real one. It runs before the page's own scripts, since a timer has to be
 * known from its start to be fired early. Until the clock moves, timers run natively. `performance.now()` is left
 * alone, because animations are timed by it.
 */
export function installClock(offsetMs: number): void {
  const KEY = Symbol.for('relevo.clock');
  const MAX_TICKS = 3600;
  const MAX_REQUESTS = 20;
  const installed = Reflect.get(window, KEY) as PageClock | undefined;
  if (installed) return void (installed.offsetMs = offsetMs);

  interface Timer {
    run(): void;
    /** On a scale that includes the time that was skipped. */
    dueAt: number;
    periodMs?: number;
    nativeId: number;
  }
  const timers = new Map<number, Timer>();
  const native = {
    setTimeout: window.setTimeout.bind(window),
    setInterval: window.setInterval.bind(window),
    clearTimeout: window.clearTimeout.bind(window),
    now: Date.now,
    elapsedMs: performance.now.bind(performance),
  };
  const clock: PageClock = { offsetMs, moveTo };
  let skippedMs = 0;
  const elapsedMs = (): number => native.elapsedMs() + skippedMs;
  const now = (): number => Math.round(native.now() + clock.offsetMs);
  Object.defineProperty(window, KEY, { value: clock });

  function replace(
    owner: object,
    name: string,
    call: (original: (...args: unknown[]) => unknown, args: unknown[]) => unknown,
  ): void {
    const apply = (original: (...args: unknown[]) => unknown, self: unknown, args: unknown[]): unknown =>
      call((...changed) => Reflect.apply(original, self, changed), args);
    Reflect.set(owner, name, new Proxy(Reflect.get(owner, name), { apply }));
  }

  function fire(id: number, timer: Timer): void {
    if (timer.periodMs === undefined) timers.delete(id);
    else timer.dueAt = elapsedMs() + timer.periodMs;
    timer.run();
  }

  for (const name of ['setTimeout', 'setInterval']) {
    replace(window, name, (original, [callback, delay, ...rest]) => {
      if (typeof callback !== 'function') return original(callback, delay, ...rest);
      const delayMs = Math.max(0, Number(delay) | 0);
      const id = original(() => fire(id, timer), delay) as number;
      const timer: Timer = {
        run: () => Reflect.apply(callback, window, rest),
        dueAt: elapsedMs() + delayMs,
        periodMs: name === 'setInterval' ? Math.max(1, delayMs) : undefined,
        nativeId: id,
      };
      timers.set(id, timer);
      return id;
    });
  }
  for (const name of ['clearTimeout', 'clearInterval']) {
    replace(window, name, (original, [id]) => {
      original(timers.get(Number(id))?.nativeId ?? id);
      timers.delete(Number(id));
    });
  }

  replace(Date, 'now', now);
  window.Date = new Proxy(Date, {
    construct: (original, args, made) => Reflect.construct(original, args.length > 0 ? args : [now()], made),
    apply: (original) => new original(now()).toString(),
  });
  Date.prototype.constructor = Date;
  const formats = Intl.DateTimeFormat.prototype;
  const format = Object.getOwnPropertyDescriptor(formats, 'format');
  replace(formats, 'formatToParts', (original, [date = now()]) => original(date));
  Object.defineProperty(formats, 'format', {
    get() {
      const original = format?.get?.call(this) as (date: unknown) => string;
      return (date: unknown = now()) => original(date);
    },
  });

  /** Lets the page draw and set its next timer, which frameworks do in a task of their own. */
  function nextTask(): Promise<unknown> {
    const { port1, port2 } = new MessageChannel();
    port2.postMessage(0);
    return new Promise((resolve) => (port1.onmessage = resolve)).finally(() => port1.close());
  }

  function skip(ms: number): void {
    skippedMs += ms;
    clock.offsetMs += ms;
  }

  function fireEarly(id: number, timer: Timer): void {
    native.clearTimeout(timer.nativeId);
    try {
      fire(id, timer);
    } catch (error) {
      reportError(error);
    }
  }

  /** Timers tick in order, so that a countdown counts. Once they would flood the page or its server, each fires once. */
  async function passTime(targetOffsetMs: number): Promise<void> {
    let requests = 0;
    const counted = [
      [window, 'fetch'],
      [XMLHttpRequest.prototype, 'send'],
    ] as const;
    const originals = counted.map(([owner, name]): unknown => Reflect.get(owner, name));
    for (const [owner, name] of counted)
      replace(owner, name, (original, args) => (requests++, original(...args)));
    for (let ticks = 0; ticks < MAX_TICKS && requests < MAX_REQUESTS; ticks++) {
      const leftMs = targetOffsetMs - clock.offsetMs;
      const [next] = [...timers]
        .filter(
          ([, { dueAt, periodMs = Infinity }]) =>
            dueAt <= elapsedMs() + leftMs && leftMs / periodMs <= MAX_TICKS,
        )
        .sort(([, a], [, b]) => a.dueAt - b.dueAt);
      if (!next || leftMs <= 0) break;
      skip(Math.max(0, next[1].dueAt - elapsedMs()));
      fireEarly(...next);
      await nextTask();
      await nextTask();
    }
    for (const [index, [owner, name]] of counted.entries()) Reflect.set(owner, name, originals[index]);
    skip(targetOffsetMs - clock.offsetMs);
  }

  async function moveTo(targetOffsetMs: number): Promise<void> {
    if (targetOffsetMs > clock.offsetMs) await passTime(targetOffsetMs);
    clock.offsetMs = targetOffsetMs;
    for (const [id, timer] of Array.from(timers))
      if (timers.has(id) && timer.dueAt <= elapsedMs()) fireEarly(id, timer);
    for (const [id, timer] of timers) {
      const onDue = (): void => {
        if (timer.periodMs !== undefined)
          timer.nativeId = native.setInterval(() => fire(id, timer), timer.periodMs);
        fire(id, timer);
      };
      native.clearTimeout(timer.nativeId);
      timer.nativeId = native.setTimeout(onDue, timer.dueAt - elapsedMs());
    }
  }
}

export function moveClock(offsetMs: number): Promise<void> | undefined {
  return (Reflect.get(window, Symbol.for('relevo.clock')) as PageClock | undefined)?.moveTo(offsetMs);
}
