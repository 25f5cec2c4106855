// Watches a start script until its app answers. Scripts differ: one honours $PORT and stays in the foreground,
// another ignores it, leaves two servers in the background, prints their addresses and exits.
import { setTimeout as sleep } from 'node:timers/promises';
import { isLoopback } from '#shared/loopback';
import { listeningAmong } from '../../shell/portable/ports';
import { systemProcesses, treesOf } from '../../shell/portable/process-table';
import { Activity } from './activity';
import {
  isTaken,
  portOf,
  portsReportedBusy,
  type PortVariables,
  printedAddresses,
  withPorts,
} from './addresses';
import { AppFailure, PortHeld } from './app-failure';
import { type AppProcess, listeningPortsOf } from './app-process';
import { type Answer, probe } from './probe';

const POLL_MS = 100;
/** How long the output must rest before Relevo guesses, for want of a printed address or a proper page. */
const GUESS_AFTER_MS = 3000;
/** The same for a printed address, when no other process of the app could still be starting a server. */
const LONE_SERVER_AFTER_MS = 500;
const SAMPLES_PER_LIMIT = 10;
/** A longer delay would overflow a timer. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export interface StartLimits {
  /** How long a start may be idle before Relevo stops waiting for a further server. */
  latecomerMs: number;
  /** How long it may be idle before it fails. `start_timeout_seconds` takes the place of this and the next. */
  idleMs: number;
  totalMs: number;
}

const START_LIMITS: StartLimits = { latecomerMs: 20_000, idleMs: 90_000, totalMs: 15 * 60_000 };

/** The part of `.relevo/project.json` that says how the app is run. */
export interface StartSettings {
  start?: string;
  url?: string;
  ready?: string[];
  reset?: string;
  services?: string;
  pages?: boolean;
  start_timeout_seconds?: number;
}

export interface Started {
  /** The front page, which a project with no pages may lack. */
  url?: string;
  listening: number[];
}

interface Options {
  script: AppProcess;
  settings: StartSettings;
  ports: PortVariables;
  expectsSecondServer: boolean;
  /** The front page at the last start. */
  formerUrl?: string;
  /** How many ports the same code listened on when it last ran. */
  knownPortCount?: number;
  limits?: StartLimits;
  signal: AbortSignal;
}

const inSeconds = (ms: number): string => `${ms / 1000} s`;

export class Startup {
  readonly #options: Options;
  readonly #limits: StartLimits;
  readonly #activity: Activity;
  readonly #deadline: AbortSignal;
  readonly #signal: AbortSignal;
  #lastNewsAt = Date.now();
  #lastWorkAt = Date.now();
  #hasJustProbed = false;
  /** The output was read before this port was seen, so it may yet lack the address. */
  #hasNewPort = false;
  #exitCode?: number;
  #output = '';
  #owned: number[] = [];

  constructor(options: Options) {
    const limits = options.limits ?? START_LIMITS;
    const seconds = options.settings.start_timeout_seconds;
    this.#options = options;
    this.#limits = seconds ? { ...limits, idleMs: Infinity, totalMs: Math.ceil(seconds * 1000) } : limits;
    this.#activity = new Activity(Math.min(limits.latecomerMs, limits.idleMs) / SAMPLES_PER_LIMIT);
    this.#deadline = AbortSignal.timeout(Math.min(this.#limits.totalMs, MAX_TIMER_MS));
    this.#signal = AbortSignal.any([options.signal, this.#deadline]);
  }

  async finished(): Promise<Started> {
    try {
      return await this.#watch();
    } catch (error) {
      if (error instanceof AppFailure || this.#options.signal.aborted || !this.#deadline.aborted) throw error;
      throw this.#overLimit(`was not ready within the limit of ${inSeconds(this.#limits.totalMs)}`);
    }
  }

  async #watch(): Promise<Started> {
    const { script } = this.#options;
    for (; ; await sleep(POLL_MS, undefined, { signal: this.#signal })) {
      await this.#look();
      await this.#refuseForeignProcesses();
      const exitCode = this.#exitCode;
      if (exitCode) throw this.#broken(`exited with code ${exitCode}.`);
      const isStuck = this.#idledFor(this.#limits.idleMs);
      const ready = await this.#readiness();
      if (ready) return { url: ready.url?.href, listening: this.#owned };
      if (exitCode !== undefined && !script.isAlive) throw this.#broken(`ran, but ${this.#whatIsMissing()}`);
      if (isStuck) {
        throw this.#overLimit(`was silent and idle for the limit of ${inSeconds(this.#limits.idleMs)}`);
      }
    }
  }

  async #look(): Promise<void> {
    const { script } = this.#options;
    // Read first, so that the output of a script that has ended is complete.
    this.#exitCode = script.exitCode;
    const output = await script.recentText();
    const members = script.membersAmong(await systemProcesses());
    const owned = await listeningPortsOf(script, members);
    // Once a server is up its log may never rest, if only because it lists these probes.
    const hasPrinted = output !== this.#output;
    const isNews = owned.length !== this.#owned.length || (owned.length === 0 && hasPrinted);
    const hasWorked = await this.#activity.hasWorked(members);
    if (isNews) this.#lastNewsAt = Date.now();
    if (isNews || hasWorked || (hasPrinted && !this.#hasJustProbed)) this.#lastWorkAt = Date.now();
    this.#hasJustProbed = false;
    this.#hasNewPort = owned.length > this.#owned.length;
    this.#output = output;
    this.#owned = owned;
  }

  #restedFor(ms: number): boolean {
    return Date.now() - this.#lastNewsAt >= ms;
  }

  #idledFor(ms: number): boolean {
    return Date.now() - this.#lastWorkAt >= ms;
  }

  /** A further server may never come, and a running app may never be idle, so work extends this wait only so far. */
  #isTooLateForMore(): boolean {
    const { latecomerMs, idleMs } = this.#options.limits ?? START_LIMITS;
    return this.#idledFor(latecomerMs) || this.#restedFor(Math.max(idleMs, latecomerMs));
  }

  /** Code that has run before needs no time for guessing. */
  #isAsBefore(url: URL): boolean {
    const { formerUrl, knownPortCount = Infinity } = this.#options;
    return url.href === formerUrl && this.#owned.length >= knownPortCount;
  }

  #probe(url: URL): Promise<Answer> {
    this.#hasJustProbed = true;
    return probe(url, this.#signal);
  }

  #configured(addresses: (string | undefined)[]): URL[] {
    return addresses.flatMap((address) => {
      if (!address) return [];
      const url = URL.parse(withPorts(address, this.#options.ports));
      if (url && /^https?:$/.test(url.protocol) && isLoopback(url)) return [url];
      throw new AppFailure(
        'broken',
        `${address} is not an address on this machine, like http://localhost:$PORT.`,
      );
    });
  }

  /** A stale copy of the app would answer in its place, and the verdict would be about other code. */
  async #refuseForeignProcesses(): Promise<void> {
    const { script, settings } = this.#options;
    // A crash often names a service that the app only uses, and is then the thing to report.
    const hasOtherCause = Boolean(this.#exitCode) && !/in use/i.test(this.#output);
    const printed = hasOtherCause ? [] : printedAddresses(this.#output);
    const front = settings.url ? this.#configured([settings.url]) : printed;
    const others = [...front, ...this.#configured(settings.ready ?? [])];
    // What `services` started is not Relevo's child, and may be printed or waited for.
    const own = settings.services ? this.#configured([settings.url]) : others;
    const busy = portsReportedBusy(this.#output);
    for (const port of new Set([...own.map(portOf), ...busy])) {
      const all = await systemProcesses();
      const members = script.membersAmong(all);
      if (script.publishPorts && (await listeningPortsOf(script, members)).includes(port)) continue;
      const holders = await listeningAmong(all, port);
      // This process publishes the ports of a private network, and may have done so just now or for a server that has gone.
      const publisher = script.publishPorts && !busy.includes(port) ? process.pid : undefined;
      const foreign = holders.find((holder) => !members.includes(holder) && holder.pid !== publisher);
      const isHidden = holders.length === 0 && busy.includes(port) && (await isTaken(port));
      if (!foreign && !isHidden) continue;
      const holder = foreign
        ? `process ${foreign.pid} (${foreign.commandLine()})`
        : 'a process of another user, or a container';
      const advice =
        settings.url || busy.includes(port)
          ? ''
          : ' If it is a service that the app only uses, give the app’s own address as `url`.';
      throw new PortHeld(port, holder, advice);
    }
  }

  async #readiness(): Promise<{ url?: URL } | undefined> {
    const { settings, script } = this.#options;
    for (const url of this.#configured(settings.ready ?? [])) {
      if (!settings.services && !this.#owns(url)) return undefined;
      if (['none', 'server_error'].includes(await this.#probe(url))) return undefined;
    }
    const [configured] = this.#configured([settings.url]);
    if (!this.#isTooLateForMore() && this.#awaitsServer()) return undefined;
    if (configured) {
      const answers = this.#owns(configured) && (await this.#probe(configured)) !== 'none';
      return answers ? { url: configured } : undefined;
    }
    if (settings.pages !== false) return this.#findFrontPage();
    const [url] = this.#candidates();
    if (url) return { url };
    const hasEnded = this.#exitCode === 0 && !script.isAlive;
    return hasEnded || this.#isTooLateForMore() ? {} : undefined;
  }

  #owns(url: URL): boolean {
    return this.#owned.includes(portOf(url));
  }

  #awaitsServer(): boolean {
    const { expectsSecondServer, knownPortCount = 0, ports, settings } = this.#options;
    if (this.#owned.length < knownPortCount) return true;
    if (expectsSecondServer && !this.#owned.includes(Number(ports.PORT_2))) return true;
    if (settings.url || settings.services) return false;
    return printedAddresses(this.#output).some((url) => !this.#owns(url));
  }

  /** Addresses that the app listens on, likeliest first. */
  #candidates(): URL[] {
    const printed = printedAddresses(this.#output).filter((url) => this.#owns(url));
    const isAssigned = (url: URL): boolean => url.port === this.#options.ports.PORT;
    const unprinted = this.#owned
      .filter((port) => !printed.some((url) => portOf(url) === port))
      .map((port) => new URL(`http://localhost:${port}/`))
      .filter(
        (url) =>
          (isAssigned(url) && !this.#hasNewPort) || this.#isAsBefore(url) || this.#restedFor(GUESS_AFTER_MS),
      );
    return [...printed, ...unprinted]
      .flatMap((url) => this.#formerHostFirst(url))
      .sort((a, b) => Number(isAssigned(b)) - Number(isAssigned(a)));
  }

  /** A script may print both `localhost` and `127.0.0.1`, in either order, and cookies hold for only one. */
  #formerHostFirst(url: URL): URL[] {
    const former = URL.parse(this.#options.formerUrl ?? '');
    if (former?.port !== url.port || former.origin === url.origin || this.#options.settings.pages === false)
      return [url];
    return [new URL(url.pathname + url.search + url.hash, former), url];
  }

  /** An API's port answers too, so a real page is preferred for as long as one may still come. */
  async #findFrontPage(): Promise<{ url: URL } | undefined> {
    const { ports } = this.#options;
    let fallback: URL | undefined;
    for (const candidate of this.#candidates()) {
      const { url, answer } = await this.#probeEitherScheme(candidate);
      if (answer === 'page') return (await this.#isFrontPage(url)) ? { url } : undefined;
      if (answer !== 'none') fallback ??= url;
    }
    const hasWaited =
      fallback?.port === ports.PORT ? this.#restedFor(GUESS_AFTER_MS) : this.#isTooLateForMore();
    return fallback && hasWaited ? { url: fallback } : undefined;
  }

  async #isFrontPage(url: URL): Promise<boolean> {
    if (url.port === this.#options.ports.PORT || this.#exitCode === 0 || this.#isAsBefore(url)) return true;
    if (this.#restedFor(GUESS_AFTER_MS)) return true;
    return this.#restedFor(LONE_SERVER_AFTER_MS) && (await this.#runsOnlyServers());
  }

  /** As with `npm run dev` for Vite: each process is a server, or launched one, or is a helper of one. */
  async #runsOnlyServers(): Promise<boolean> {
    const members = this.#options.script.membersAmong(await systemProcesses());
    const servers = await listeningAmong(members);
    const serving = treesOf(members, (each) => servers.includes(each));
    return members.every((member) =>
      treesOf(members, (each) => each === member).some((each) => serving.includes(each)),
    );
  }

  /** A server that speaks only TLS may not have printed its address. */
  async #probeEitherScheme(url: URL): Promise<{ url: URL; answer: Answer }> {
    const answer = await this.#probe(url);
    if (answer !== 'none' || url.protocol === 'https:') return { url, answer };
    const secure = new URL(url.href.replace('http:', 'https:'));
    return { url: secure, answer: await this.#probe(secure) };
  }

  #whatIsMissing(): string {
    const { url, ready = [] } = this.#options.settings;
    const awaited = this.#configured([url, ...ready]).map(({ href }) => href);
    const listening = this.#owned.length > 0 ? ` It listens on ${this.#owned.join(', ')}.` : '';
    return awaited.length > 0
      ? `not all of these answer: ${awaited.join(', ')}.${listening}`
      : `no server of its own answers. It should listen on $PORT and print its URL.${listening}`;
  }

  #overLimit(cause: string): AppFailure {
    const advice = 'If it needs longer, set "start_timeout_seconds" in .relevo/project.json.';
    const silence = this.#output.trim() ? '' : ' It has printed nothing.';
    return this.#broken(`${cause}: ${this.#whatIsMissing()} ${advice}${silence}`);
  }

  #broken(cause: string): AppFailure {
    const { script } = this.#options;
    const words = [`The app did not start: \`${script.command}\` ${cause}`, script.adviceOn?.(this.#output)];
    return new AppFailure('broken', words.filter(Boolean).join(' '), this.#output);
  }
}
