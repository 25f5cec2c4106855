import { randomBytes } from 'node:crypto';
import type { Locator, Page } from 'playwright-core';
import type { AppControls, Mail } from './app-controls';
import { readFieldValue, readVisibleTexts } from './element-state';
import { type HttpRequest, judgeReply, type Reply, send, type Sender } from './http-request';
import { BOUNDARY, firstGroup, hasText, quote, squeeze, Unmet } from './matching';
import { installClock, moveClock } from './page-clock';
import type { Pending } from './settle';
import { ignore, type Patience, retry } from './time';
import { Traffic } from './traffic';

export const FIRST_USER = 'main';
export const MAIL_LIMIT_MS = 10_000;
const MAX_LISTED_MAILS = 5;
const DAY_MS = 86_400_000;

export interface AppUnderTest {
  /** Where paths lead. */
  url?: string;
  /** Missing unless the app's servers were started for these steps. */
  controls?: AppControls;
  owns(url: URL): Promise<boolean>;
}

export interface Download {
  name: string;
  /** Resolves when the file is whole. */
  text(): Promise<string>;
}

export interface AwaitedMail {
  to: string;
  text?: string;
  name?: string;
  matches?: string;
}

/** In lower case, to suit a user name or an address. A letter at each end keeps it from running into a number. */
export const newToken = (): string => `u${randomBytes(5).toString('hex')}q`;

/** The date as a date field takes it: YYYY-MM-DD. */
export function dayFromToday(days: number, { nowMs = Date.now(), timeZone = '' } = {}): string {
  const today = new Date(nowMs).toLocaleDateString('sv', { timeZone: timeZone || undefined });
  return new Date(Date.parse(today) + days * DAY_MS).toISOString().slice(0, 10);
}

/** What steps need beyond a page: kept values, traffic, downloads, mail and the clock. It lives for one replay. */
export class Scenario {
  app: AppUnderTest;
  unique = newToken();
  clockOffsetMs = 0;
  readonly kept = new Map<string, unknown>();
  readonly downloads: Download[] = [];
  readonly traffic: Traffic;
  /** The mails that each question has been answered with, since asking again waits for another. */
  readonly #readMail = new Map<string, Set<string>>();

  constructor(app: AppUnderTest, pending: Pending, { isCheck }: { isCheck: boolean }) {
    this.app = app;
    this.traffic = new Traffic(pending, async (url) => isCheck && this.app.owns(url));
  }

  /** A kept value as text. */
  textOf(name: string): string {
    const value = this.kept.get(name);
    return typeof value === 'string' ? value : JSON.stringify(value);
  }

  /** By the moved clock. */
  day(daysFromToday: number, timeZone?: string): string {
    return dayFromToday(daysFromToday, { nowMs: Date.now() + this.clockOffsetMs, timeZone });
  }

  /** Reads once, and throws while there is nothing to keep. `source` is an element or the address. */
  async remember(
    source: Locator | string,
    how: { name: string; attribute?: string; matches?: string },
  ): Promise<void> {
    const text = typeof source === 'string' ? source : await readValue(source, how.attribute);
    const value = how.matches === undefined ? text : firstGroup(how.matches, text);
    if (value === undefined) throw new Unmet(`/${how.matches}/ does not match ${quote(text)}.`);
    this.kept.set(how.name, value);
  }

  async request(request: HttpRequest, sender: Sender): Promise<Reply> {
    const reply = await send(request, sender);
    for (const [name, value] of judgeReply(request, reply)) this.kept.set(name, value);
    return reply;
  }

  /** Waits for the mail, and takes the newest if there are several. */
  mail({ to, text, name, matches }: AwaitedMail, patience: Patience): Promise<Mail> {
    const controls = this.#controls('gets no mail');
    const question = JSON.stringify([to, text, matches]);
    const read = this.#readMail.get(question) ?? new Set();
    this.#readMail.set(question, read);
    return retry(async () => {
      const all = controls.mail();
      for (const mail of all.toReversed()) {
        const content = `${mail.subject}\n${mail.text}`;
        if (read.has(mail.id) || !mail.to.some((address) => address.toLowerCase() === to.toLowerCase()))
          continue;
        const value =
          matches === undefined ? '' : (firstGroup(matches, mail.text) ?? firstGroup(matches, mail.subject));
        if (value === undefined || (text && !hasText(content, text))) continue;
        for (const earlier of all) read.add(earlier.id);
        if (name) this.kept.set(name, value);
        return mail;
      }
      throw new Unmet(describeMailbox(all));
    }, patience);
  }

  restart(signal: AbortSignal): Promise<void> {
    const controls = this.#controls('cannot be restarted');
    return this.traffic.whileAppIsDown(() => controls.restart(signal));
  }

  /** The servers go first, so that a page's timer which asks them gets an answer of the new time. */
  async moveClock(
    { advance_seconds = 0, set }: { advance_seconds?: number; set?: string },
    pages: Page[],
  ): Promise<void> {
    const offsetMs = set === undefined ? this.clockOffsetMs + advance_seconds * 1000 : offsetOf(set);
    this.clockOffsetMs = offsetMs;
    await this.app.controls?.setClockOffset(offsetMs);
    // A page that closes or leaves meanwhile has no timers left to fire.
    await Promise.all(pages.map((page) => page.addInitScript(installClock, offsetMs).catch(ignore)));
    await Promise.all(
      pages
        .flatMap((page) => page.frames())
        .map((frame) => frame.evaluate(moveClock, offsetMs).catch(ignore)),
    );
  }

  /** Answers of the app's own that fail a version 2 check, each told once. */
  async serverErrors(): Promise<string[]> {
    const told = new Set<string>();
    for (const { method, url, status } of this.traffic.serverErrors) {
      const address = new URL(url);
      if (await this.app.owns(address))
        told.add(
          `The app answered ${status} to ${method} ${address.pathname}, which no step caused or expected.`,
        );
    }
    return [...told];
  }

  #controls(consequence: string): AppControls {
    if (this.app.controls) return this.app.controls;
    throw new Error(`The app ${consequence}, because Relevo has not started it. configure_app does that.`);
  }
}

function offsetOf(time: string): number {
  const offsetMs = time === 'now' ? 0 : Date.parse(time) - Date.now();
  if (Number.isNaN(offsetMs))
    throw new Error(`${quote(time)} is not an ISO 8601 time, such as "2030-01-31T09:00:00Z".`);
  return offsetMs;
}

async function readValue(element: Locator, attribute: string | undefined): Promise<string> {
  const briefly = { timeout: 1000 };
  if (attribute !== undefined) {
    const value = await element.getAttribute(attribute, briefly);
    if (value === null) throw new Unmet(`It has no attribute ${attribute}.`);
    return value;
  }
  const value = await element.evaluate(readFieldValue, undefined, briefly);
  if (value !== undefined) return value;
  const text = squeeze((await element.evaluateAll(readVisibleTexts, BOUNDARY))[0] ?? '');
  if (text === '') throw new Unmet('It shows no text.');
  return text;
}

function describeMailbox(all: readonly Mail[]): string {
  if (all.length === 0)
    return 'The app has sent no mail. It should send to the SMTP server at $RELEVO_SMTP_URL.';
  const latest = all
    .slice(-MAX_LISTED_MAILS)
    .map(({ to, subject, text }) => `To ${to.join(', ')}: ${quote(subject)} ${quote(squeeze(text))}`);
  return `No such mail has come, or none that is new. The latest are:\n${latest.join('\n')}`;
}
