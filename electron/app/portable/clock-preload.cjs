// Every Node process of the app loads this through NODE_OPTIONS, so that its clock follows a `clock` step.
// It must run on Node 18. A library of fake timers would replace Node's timers from the start, and run them
// from a ticker. Here they stay Node's own, and a move only brings forward those that are pending.
'use strict';

const fs = require('node:fs');
const net = require('node:net');
const timers = require('node:timers');
const timerPromises = require('node:timers/promises');

/** A process that has ended by then, or is blocked on a child, is spared the connection. */
const CONNECT_AFTER_MS = 250;
const MIN_PRUNE_SIZE = 256;

/**
 * Node has no public way to read or change the time that a timer has left.
 * @typedef {NodeJS.Timeout & { _idleStart: number, _idleTimeout: number, _destroyed: boolean }} Timer
 */

const { setTimeout: realSetTimeout, setImmediate: realSetImmediate } = timers;
const realNow = Date.now;
const { connect } = net;

let offsetMs = 0;
/** The sum of the moves forward, since a monotonic clock never goes back. */
let skippedMs = 0;
/** @type {Set<Timer>} */
const pending = new Set();
let pruneAtSize = MIN_PRUNE_SIZE;
/** @type {WeakMap<Timer, { start: number, delay: number }>} */
const shortened = new WeakMap();

/** It is replaced at the start, so that code which keeps `Date` or `Date.now` in a variable follows too. */
function shiftDate() {
  const RealDate = Date;
  const now = () => realNow() + offsetMs;
  const source = RealDate.toString();
  RealDate.now = now;
  globalThis.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    apply: () => new RealDate(now()).toString(),
    construct: (target, args, newTarget) =>
      Reflect.construct(target, args.length > 0 ? args : [now()], newTarget === Date ? target : newTarget),
    // Some libraries know a type by its source text.
    get: (target, key, self) =>
      key === 'toString' && self === Date ? () => source : Reflect.get(target, key, self),
  });
}

/** Caches measure their entries' age with this. */
function shiftPerformance() {
  const realPerformanceNow = performance.now.bind(performance);
  const value = () => realPerformanceNow() + skippedMs;
  // Node 18 refuses an assignment.
  Object.defineProperty(performance, 'now', { value, writable: true, configurable: true });
}

function prune() {
  for (const timer of pending) if (timer._destroyed) pending.delete(timer);
  pruneAtSize = Math.max(MIN_PRUNE_SIZE, 2 * pending.size);
}

/** Node's own timeouts on sockets and requests do not pass through these, so open streams outlast a move. */
function trackTimers() {
  for (const name of /** @type {const} */ (['setTimeout', 'setInterval'])) {
    const tracked = new Proxy(timers[name], {
      apply(target, self, args) {
        const timer = Reflect.apply(target, self, args);
        if (pending.add(timer).size > pruneAtSize) prune();
        return timer;
      },
    });
    for (const holder of [timers, globalThis]) Reflect.set(holder, name, tracked);
  }
}

/** Node makes the timers of `timers/promises` out of reach, so they are rebuilt on the tracked ones. */
function trackTimerPromises() {
  const { setTimeout: realSleep, setInterval: realTicks } = timerPromises;
  const { setTimeout, setInterval, clearTimeout } = timers;
  /** Node itself answers what is malformed or aborted. @type {(delay: unknown, options: any) => boolean} */
  const isPlain = (delay, options) =>
    typeof delay === 'number' &&
    options?.constructor === Object &&
    ['undefined', 'boolean'].includes(typeof options.ref) &&
    (options.signal === undefined || options.signal?.aborted === false);

  /** @type {(delay?: number, value?: any, options?: import('node:timers').TimerOptions) => Promise<any>} */
  const sleep = (delay, value, options = {}) => {
    if (!isPlain(delay, options)) return realSleep(delay, value, options);
    return new Promise((resolve) => {
      const timer = setTimeout(() => {
        options.signal?.removeEventListener('abort', onAbort);
        resolve(value);
      }, delay);
      function onAbort() {
        clearTimeout(timer);
        resolve(realSleep(delay, value, options));
      }
      if (options.ref === false) timer.unref();
      options.signal?.addEventListener('abort', onAbort, { once: true });
    });
  };

  /** @type {(delay?: number, value?: any, options?: import('node:timers').TimerOptions) => AsyncGenerator<any>} */
  const ticks = async function* (delay, value, options = {}) {
    if (!isPlain(delay, options)) return yield* realTicks(delay, value, options);
    let due = 0;
    let wake = () => {};
    const timer = setInterval(() => {
      due++;
      wake();
    }, delay);
    function onAbort() {
      clearTimeout(timer);
      wake();
    }
    if (options.ref === false) timer.unref();
    options.signal?.addEventListener('abort', onAbort, { once: true });
    try {
      while (!options.signal?.aborted) {
        if (due === 0) await new Promise((resolve) => (wake = () => resolve(undefined)));
        for (; due > 0; due--) yield value;
      }
      yield* realTicks(delay, value, options);
    } finally {
      clearTimeout(timer);
      options.signal?.removeEventListener('abort', onAbort);
    }
  };
  Object.assign(timerPromises, { setTimeout: sleep, setInterval: ticks });
}

/**
 * Each timer that falls due fires once, in order, as when a laptop wakes. To fire an interval for every beat
 * that it missed would let a heartbeat close every WebSocket.
 * @param {number} byMs
 */
function advanceTimers(byMs) {
  prune();
  const probe = /** @type {Timer} */ (realSetTimeout(() => {}, 1));
  const dueTimes = [...pending].map((timer) => {
    const earlier = shortened.get(timer);
    const delay = earlier?.start === timer._idleStart ? earlier.delay : timer._idleTimeout;
    return { timer, leftMs: timer._idleStart + delay - probe._idleStart - byMs };
  });
  for (const { timer, leftMs } of dueTimes.sort((a, b) => a.leftMs - b.leftMs)) {
    const [duration, delay] = [timer._idleTimeout, Math.max(1, Math.ceil(leftMs))];
    timer._idleTimeout = delay;
    timer.refresh();
    // It stays in the queue for the short delay, while a later `refresh()` waits the whole time.
    timer._idleTimeout = duration;
    shortened.set(timer, { start: timer._idleStart, delay });
  }
}

/** @type {(newOffsetMs: number, done: () => void) => void} */
const moveTo = (newOffsetMs, done) => {
  const byMs = newOffsetMs - offsetMs;
  offsetMs = newOffsetMs;
  if (byMs > 0) {
    if (skippedMs === 0) shiftPerformance();
    skippedMs += byMs;
    advanceTimers(byMs);
  }
  // This joins the queue behind the timers that fell due.
  realSetTimeout(() => realSetImmediate(done), 1);
};

/** @param {number} port */
function follow(port) {
  /** @type {net.Socket | undefined} */
  let socket;
  let unread = '';
  /** @param {string} text */
  function onOffsets(text) {
    const lines = (unread + text).split('\n');
    unread = lines.pop() ?? '';
    for (const line of lines) moveTo(Number(line), () => socket?.write('.'));
  }
  const connection = () =>
    (socket ??= connect({ port, host: '127.0.0.1', noDelay: true })
      .unref()
      .setEncoding('latin1')
      .on('data', onOffsets)
      .on('error', () => {}));

  realSetTimeout(connection, CONNECT_AFTER_MS).unref();
  net.Server.prototype.listen = new Proxy(Reflect.get(net.Server.prototype, 'listen'), {
    apply(listen, server, args) {
      connection().write('S');
      return Reflect.apply(listen, server, args);
    },
  });
}

/** Undefined for a process that was not started for a running copy of the app. */
function readOffset() {
  try {
    return Number(fs.readFileSync(process.env.RELEVO_CLOCK_FILE ?? '', 'utf8'));
  } catch {
    return undefined;
  }
}

const INSTALLED = Symbol.for('relevo.clock');
const startOffsetMs = readOffset();
const isNode = !process.versions.bun && !process.versions.deno;
if (isNode && startOffsetMs !== undefined && process.env.RELEVO_CLOCK_PORT && !(INSTALLED in process)) {
  Object.defineProperty(process, INSTALLED, { value: true });
  offsetMs = startOffsetMs;
  shiftDate();
  trackTimers();
  trackTimerPromises();
  follow(Number(process.env.RELEVO_CLOCK_PORT));
}
