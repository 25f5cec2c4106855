// Watches a start script until its app answers. Scripts differ: one honours $PORT and stays in the foreground,
// another ignores it, leaves two servers in the background, prints their addresses and exits.
import { setTimeout as sleep } from 'node:timers/promises';
import type { AppSettings } from '#shared/features';
import type { Shell } from '../../shell/shell';
import type { ShellProcess } from '../../shell/shell-process';
import {
  isLoopback,
  isTaken,
  portOf,
  portsReportedBusy,
  type PortVariables,
  printedAddresses,
  probe,
  withPorts,
} from './addresses';
import { AppFailure } from './app-failure';

const POLL_MS = 100;
/** How long the output must rest before Relevo guesses, for want of a printed address or a proper page. */
const GUESS_AFTER_MS = 3000;
/** How long it must rest before Relevo stops waiting for a further server. */
const LATECOMER_MS = 20_000;
const GIVE_UP_AFTER_SILENCE_MS = 90_000;
const GIVE_UP_AFTER_MS = 15 * 60_000;

interface Options {
  shell: Shell;
  script: ShellProcess;
  settings: AppSettings;
  ports: PortVariables;
  expectsSecondServer: boolean;
  /** The front page at the last start. */
  formerUrl?: string;
  signal: AbortSignal;
}

export class Startup {
  readonly #options: Options;
  readonly #startedAt = Date.now();
  #lastNewsAt = Date.now();
  #exitCode?: number;
  #output = '';
  #owned: number[] = [];

  constructor(options: Options) {
    this.#options = options;
  }

  /** The front page's address, which a project with no pages may lack, and the ports that the app listens on. */
  async finished(): Promise<{ url?: string; listening: number[] }> {
    for (; ; await sleep(POLL_MS, undefined, { signal: this.#options.signal })) {
      await this.#look();
      await this.#refuseStrangers();
      const { command } = this.#options.script;
      const exitCode = this.#exitCode;
      if (exitCode) throw this.#broken(`\`${command}\` exited with code ${exitCode}.`);
      const ready = await this.#readiness();
      if (ready) return { url: ready.url?.href, listening: this.#owned };
      if (this.#isHopeless()) throw this.#broken(`\`${command}\` ran, but ${this.#whatIsMissing()}`);
    }
  }

  async #look(): Promise<void> {
    const { shell, script } = this.#options;
    // Read first, so that the output of a script that has ended is complete.
    this.#exitCode = script.exitCode;
    const [output, owned] = [await script.recentText(), await shell.listeningPorts(script)];
    // Once a server is up its log may never rest, if only because it lists these probes.
    const isNews = owned.length !== this.#owned.length || (owned.length === 0 && output !== this.#output);
    if (isNews) this.#lastNewsAt = Date.now();
    this.#output = output;
    this.#owned = owned;
  }

  #restedFor(ms: number): boolean {
    return Date.now() - this.#lastNewsAt >= ms;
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
  async #refuseStrangers(): Promise<void> {
    const { shell, script, settings } = this.#options;
    const front = settings.url ? this.#configured([settings.url]) : printedAddresses(this.#output);
    const others = [...front, ...this.#configured(settings.ready ?? [])];
    // What `services` started is not Relevo's child, and may be printed or waited for.
    const own = settings.services ? this.#configured([settings.url]) : others;
    const busy = portsReportedBusy(this.#output);
    for (const port of new Set([...own.map(portOf), ...busy])) {
      const holders = await shell.listenersOn(port);
      const stranger = holders.find(({ startedBy }) => startedBy?.id !== script.id);
      const isHidden = holders.length === 0 && busy.includes(port) && (await isTaken(port));
      if (!stranger && !isHidden) continue;
      const holder = stranger
        ? `process ${stranger.pid} (${stranger.command})`
        : 'a process of another user, or a container';
      throw new AppFailure(
        'stranger',
        `Port ${port} is held by ${holder}, which Relevo did not start for this app. ` +
          'The user has to stop it, unless the app can listen on $PORT instead.',
      );
    }
  }

  async #readiness(): Promise<{ url?: URL } | undefined> {
    const { settings, script, signal } = this.#options;
    for (const url of this.#configured(settings.ready ?? [])) {
      if (!settings.services && !this.#owns(url)) return undefined;
      if (['none', 'server_error'].includes(await probe(url, signal))) return undefined;
    }
    const [configured] = this.#configured([settings.url]);
    if (!this.#restedFor(LATECOMER_MS) && this.#awaitsServer()) return undefined;
    if (configured) {
      const answers = this.#owns(configured) && (await probe(configured, signal)) !== 'none';
      return answers ? { url: configured } : undefined;
    }
    if (settings.pages !== false) return this.#findFrontPage();
    const [url] = this.#candidates();
    if (url) return { url };
    const hasEnded = this.#exitCode === 0 && !script.isAlive;
    return hasEnded || this.#restedFor(LATECOMER_MS) ? {} : undefined;
  }

  #owns(url: URL): boolean {
    return this.#owned.includes(portOf(url));
  }

  #awaitsServer(): boolean {
    const { expectsSecondServer, ports, settings } = this.#options;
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
      .filter((url) => isAssigned(url) || this.#restedFor(GUESS_AFTER_MS));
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
    const { ports, signal } = this.#options;
    let fallback: URL | undefined;
    for (const url of this.#candidates()) {
      const answer = await probe(url, signal);
      const isCertain = url.port === ports.PORT || this.#exitCode === 0 || this.#restedFor(GUESS_AFTER_MS);
      if (answer === 'page') return isCertain ? { url } : undefined;
      if (answer !== 'none') fallback ??= url;
    }
    const patienceMs = fallback?.port === ports.PORT ? GUESS_AFTER_MS : LATECOMER_MS;
    return fallback && this.#restedFor(patienceMs) ? { url: fallback } : undefined;
  }

  #isHopeless(): boolean {
    const { script } = this.#options;
    if (this.#exitCode !== undefined && !script.isAlive) return true;
    return this.#restedFor(GIVE_UP_AFTER_SILENCE_MS) || Date.now() - this.#startedAt > GIVE_UP_AFTER_MS;
  }

  #whatIsMissing(): string {
    const { url, ready = [] } = this.#options.settings;
    const awaited = this.#configured([url, ...ready]).map(({ href }) => href);
    const listening = this.#owned.length > 0 ? ` It listens on ${this.#owned.join(', ')}.` : '';
    return awaited.length > 0
      ? `not all of these answer: ${awaited.join(', ')}.${listening}`
      : `no server of its own answers. It should listen on $PORT and print its URL.${listening}`;
  }

  #broken(cause: string): AppFailure {
    return new AppFailure('broken', `The app did not start: ${cause}`, this.#output);
  }
}
