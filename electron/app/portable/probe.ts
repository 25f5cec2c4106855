import http from 'node:http';
import https from 'node:https';
import type { LookupFunction } from 'node:net';

const PROBE_LIMIT_MS = 20_000;
const LOOPBACK_ADDRESSES = [
  { address: '127.0.0.1', family: 4 },
  { address: '::1', family: 6 },
];

export type Answer = 'page' | 'other' | 'server_error' | 'none';

/** A browser takes every `*.localhost` for loopback, while the system's resolver may not know the name. */
const lookUpLoopback: LookupFunction = (_name, _options, found) =>
  setImmediate(found, null, LOOPBACK_ADDRESSES);

function answerOf({ statusCode = 500, headers }: http.IncomingMessage): Answer {
  if (statusCode >= 500) return 'server_error';
  const isHtml = /html/.test(headers['content-type'] ?? 'html');
  return statusCode < 400 && (isHtml || statusCode >= 300) ? 'page' : 'other';
}

/** Asks a loopback address for a page. Any certificate will do there. */
export async function probe(url: URL, signal: AbortSignal): Promise<Answer> {
  const options = {
    agent: false,
    headers: { accept: 'text/html' },
    lookup: lookUpLoopback,
    autoSelectFamily: true,
    rejectUnauthorized: false,
    timeout: PROBE_LIMIT_MS,
    signal,
  };
  const request = (url.protocol === 'https:' ? https : http).get(url, options);
  const answer = await new Promise<Answer>((resolve) => {
    request.on('response', (response) => resolve(answerOf(response)));
    request.on('timeout', () => resolve('none')).on('error', () => resolve('none'));
  });
  request.destroy();
  signal.throwIfAborted();
  return answer;
}
