// The `request` step.
import type { APIRequestContext } from 'playwright-core';
import { hasText, includesJson, parseJson, quote, Unmet } from './matching';

const MAX_REDIRECTS = 10;
const REQUEST_LIMIT_MS = 30_000;
const LOOPBACK = [
  { address: '127.0.0.1', family: 4 },
  { address: '::1', family: 6 },
];

export interface HttpRequest {
  url: string;
  method?: string;
  headers?: Record<string, string>;
  json?: unknown;
  body?: string;
  status?: number;
  text?: string;
  response?: unknown;
  /** JSON Pointers, by the name that each value is kept under. */
  remember?: Record<string, string>;
}

export interface Reply {
  method: string;
  url: string;
  status: number;
  text: string;
}

export interface Sender {
  /** It holds the current user's cookies. */
  api: APIRequestContext;
  /** Throws for an address that may not be reached. It is asked of each redirect too. */
  admit(url: URL): Promise<void>;
  isLoopback(url: URL): boolean;
  signal?: AbortSignal;
}

/** Follows redirects as a browser does, unless the step expects one. */
export async function send(request: HttpRequest, sender: Sender, redirects = 0): Promise<Reply> {
  const { json, body, status: wanted = 0 } = request;
  const url = new URL(request.url);
  const method = request.method?.toUpperCase() ?? 'GET';
  const data = json === undefined ? body : JSON.stringify(json);
  const given = Object.entries(request.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]);
  const type = data !== undefined && {
    'content-type': json === undefined ? 'text/plain' : 'application/json',
  };
  await sender.admit(url);
  const response = await sender.api.fetch(url.href, {
    method,
    headers: { ...type, ...Object.fromEntries(given) },
    data: data === undefined ? undefined : Buffer.from(data),
    maxRedirects: 0,
    timeout: REQUEST_LIMIT_MS,
    signal: sender.signal,
    ignoreHTTPSErrors: sender.isLoopback(url),
    // Browsers know that these names are this machine. The system's resolver may not, and Playwright has no other way in.
    ...(url.hostname.endsWith('.localhost') && { __testHookLookup: () => LOOPBACK }),
  });
  const [status, { location }, text] = [response.status(), response.headers(), await response.text()];
  await response.dispose();
  const isRedirect = (code: number): boolean => code >= 300 && code < 400;
  if (!location || !isRedirect(status) || isRedirect(wanted)) return { method, url: url.href, status, text };
  if (redirects >= MAX_REDIRECTS) throw new Error(`${url.href} redirects more than ${MAX_REDIRECTS} times.`);
  const next = new URL(location, url);
  const headers = next.origin === url.origin ? request.headers : undefined;
  return send(
    { ...(status >= 307 && request), url: next.href, headers, status: request.status },
    sender,
    redirects + 1,
  );
}

function valueAt(json: unknown, pointer: string): unknown {
  const names = pointer
    .split('/')
    .slice(1)
    .map((name) => name.replaceAll('~1', '/').replaceAll('~0', '~'));
  return names.reduce(
    (value, name) =>
      value instanceof Object && Object.hasOwn(value, name) ? Reflect.get(value, name) : undefined,
    json,
  );
}

/** Throws unless the reply is as the step expects. Gives the values that the step remembers. */
export function judgeReply(
  { status, text, response, remember = {} }: HttpRequest,
  reply: Reply,
): [string, unknown][] {
  const json = parseJson(reply.text);
  const unmet = (problem: string): Unmet =>
    new Unmet(`${problem} ${reply.method} ${reply.url} answered ${reply.status} with ${quote(reply.text)}.`);
  if (status !== undefined && reply.status !== status) throw unmet(`The status is not ${status}.`);
  if (status === undefined && reply.status >= 500) throw unmet('The step expects no server error.');
  if (text !== undefined && !hasText(reply.text, text, { isData: true }))
    throw unmet('The reply lacks that text.');
  if (response !== undefined && !includesJson(json, response))
    throw unmet(json === undefined ? 'The reply is not JSON.' : 'The reply does not include that JSON.');
  return Object.entries(remember).map(([name, pointer]) => {
    const value = valueAt(json, pointer);
    if (value === undefined) throw unmet(`The reply has nothing at ${pointer}.`);
    return [name, value];
  });
}
