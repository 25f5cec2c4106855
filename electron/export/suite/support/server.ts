import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { test as base } from '@playwright/test';
import type { AppControls, Mail } from '../../../browser/portable/app-controls';
import type { Order, Reply } from './start-app';

/** `fetch` would give up after five minutes, and a start may take longer. */
async function send(order: Order, signal?: AbortSignal): Promise<void> {
  const url = process.env.RELEVO_CONTROL_URL;
  if (!url)
    throw new Error(
      'No app was started. playwright.config.ts must name support/start-app.ts as its globalSetup.',
    );
  const request = http.request(url, { method: 'POST', agent: false, signal }).end(JSON.stringify(order));
  const [response] = await once(request, 'response');
  const reply = (await json(response)) as Reply;
  if ('error' in reply) throw new Error(reply.error);
  Object.assign(process.env, reply.env);
}

const controls: AppControls = {
  restart: (signal) => send({ action: 'restart' }, signal),
  setClockOffset: (offsetMs) => send({ action: 'clock', offsetMs }),
  mail: () => JSON.parse(fs.readFileSync(process.env.RELEVO_MAIL_FILE ?? '', 'utf8')) as Mail[],
};

export const test = base.extend<{ reset: void; server: AppControls }>({
  reset: [
    // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
    async ({}, provide) => {
      await send({ action: 'reset' });
      await provide();
    },
    // A start has limits of its own.
    { auto: true, timeout: 0 },
  ],
  // A new start may have moved the app.
  baseURL: ({ reset: _done }, provide) => provide(process.env.RELEVO_APP_URL),
  server: ({ reset: _done }, provide) => provide(controls),
});
