import type { ConsoleMessage, Page, Request, Response } from 'playwright-core';
import {
  type BrowserLogs,
  type ConsoleEntry,
  isConsoleFault,
  isFailedRequest,
  type NetworkEntry,
} from '#shared/browser';
import { Emitter } from '../../support/emitter';
import { clip } from '../clip';
import { Pending } from '../portable/settle';
import { ignore } from '../portable/time';
import { type ConsoleCall, consoleText } from './console-text';

const MAX_ENTRIES = 500;
const MAX_TEXT_CHARS = 2000;
const MAX_URL_CHARS = 500;
const MAX_BODY_CHARS = 300;
const LEVELS: Record<string, ConsoleEntry['level']> = {
  error: 'error',
  assert: 'error',
  warning: 'warning',
  debug: 'debug',
  verbose: 'debug',
};

/** What has gone wrong or come up since it was last asked for. */
export interface News {
  notes: string[];
  exceptions: ConsoleEntry[];
  consoleErrors: ConsoleEntry[];
  failedRequests: NetworkEntry[];
}

const noNews = (): News => ({ notes: [], exceptions: [], consoleErrors: [], failedRequests: [] });

function sourceOf(place?: { url: string; lineNumber: number }): string | undefined {
  return place?.url ? `${clip(place.url, MAX_URL_CHARS)}:${place.lineNumber + 1}` : undefined;
}

function append<Entry>(list: Entry[], entry: Entry): void {
  if (list.push(entry) > MAX_ENTRIES) list.shift();
}

/** The console, the requests and other happenings of a set of tabs. */
export class Journal {
  readonly changed = new Emitter();
  logs: BrowserLogs = { console: [], network: [] };
  readonly pending = new Pending();
  readonly #requests = new WeakMap<Request, { entry: NetworkEntry; startMs: number }>();
  #news = noNews();
  #lastId = 0;

  follow(page: Page): void {
    this.pending.follow(page);
    page.on('console', (message) => this.#onConsole(message));
    page.on('pageerror', (error) => this.#onException(error));
    page.on('request', (request) => this.#onRequest(request));
    page.on('response', (response) => this.#onResponse(response));
    page.on('requestfinished', (request) => this.#onEnd(request));
    page.on('requestfailed', (request) => this.#onEnd(request));
  }

  /** These bypass Playwright, which would keep an object for each argument until the page goes. */
  noteConsoleCall({ type, args, executionContextId, stackTrace }: ConsoleCall): void {
    // A call from a page that has gone is only being repeated to a new listener.
    if (executionContextId === 0) return;
    this.#log(LEVELS[type] ?? 'log', consoleText(args), sourceOf(stackTrace?.callFrames[0]));
  }

  note(text: string): void {
    append(this.#news.notes, text);
  }

  /** For a request that no page made. */
  noteFailedRequest(request: Pick<NetworkEntry, 'method' | 'url' | 'status'>): void {
    append(this.#news.failedRequests, { ...request, id: ++this.#lastId, resourceType: 'other' });
  }

  /** Entries are numbered in order. */
  get lastId(): number {
    return this.#lastId;
  }

  takeNews(): News {
    const news = this.#news;
    this.#news = noNews();
    return news;
  }

  clear(log: keyof BrowserLogs): void {
    this.logs = { ...this.logs, [log]: [] };
    this.changed.emit();
  }

  #onConsole(message: ConsoleMessage): void {
    // The request itself is reported.
    if (message.text().startsWith('Failed to load resource')) return;
    this.#log(LEVELS[message.type()] ?? 'log', message.text(), sourceOf(message.location()));
  }

  #onException({ name, message, stack }: Error): void {
    this.#log('exception', name ? `${name}: ${message}` : message, stack?.match(/https?:\S+:\d+:\d+/)?.[0]);
  }

  #log(level: ConsoleEntry['level'], text: string, source: string | undefined): void {
    const entry = { id: ++this.#lastId, level, text: clip(text, MAX_TEXT_CHARS), source };
    append(this.logs.console, entry);
    if (isConsoleFault(entry))
      append(level === 'exception' ? this.#news.exceptions : this.#news.consoleErrors, entry);
    this.changed.emit();
  }

  #onRequest(request: Request): void {
    const resourceType = request.resourceType();
    const entry = {
      id: ++this.#lastId,
      method: request.method(),
      url: clip(request.url(), MAX_URL_CHARS),
      resourceType,
    };
    this.#requests.set(request, { entry, startMs: Date.now() });
    append(this.logs.network, entry);
    this.changed.emit();
  }

  #onResponse(response: Response): void {
    const request = response.request();
    const entry = this.#requests.get(request)?.entry;
    if (!entry) return;
    entry.status = response.status();
    this.changed.emit();
    if (!isFailedRequest(entry)) return;
    append(this.#news.failedRequests, entry);
    if (!/json|text\/plain/.test(response.headers()['content-type'] ?? '')) return;
    response.text().then((body) => (entry.body = clip(body.replaceAll(/\s+/g, ' '), MAX_BODY_CHARS)), ignore);
  }

  #onEnd(request: Request): void {
    const record = this.#requests.get(request);
    if (!record) return;
    const { entry, startMs } = record;
    this.#requests.delete(request);
    entry.durationMs = Date.now() - startMs;
    entry.failure = request.failure()?.errorText;
    if (entry.status === undefined && isFailedRequest(entry)) append(this.#news.failedRequests, entry);
    this.changed.emit();
  }
}
