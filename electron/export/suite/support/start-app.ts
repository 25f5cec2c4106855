// Playwright's global set-up. The app belongs to this process, which outlasts the workers that run the tests,
// and they control it over HTTP.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { portOfServer } from '../../../app/portable/addresses';
import { AppCopy } from '../../../app/portable/app-copy';
import type { AppProcess } from '../../../app/portable/app-process';
import { waitForServices } from '../../../app/portable/services';
import type { Mail } from '../../../browser/portable/app-controls';
import { commands } from './commands';
import { root, secrets, settings } from './project.mjs';

export type Order = { action: 'reset' | 'restart' } | { action: 'clock'; offsetMs: number };
/** `env` holds the app's variables, which change when it is started anew. */
export type Reply = { env: Record<string, string> } | { error: string };

async function carryOut(order: Order, app: AppCopy, signal: AbortSignal): Promise<void> {
  if (order.action === 'clock') return app.controls.setClockOffset(order.offsetMs);
  if (order.action === 'restart') return app.controls.restart(signal);
  // A test that brings the app down must not fail the next one.
  if (!(await app.isUp())) await app.restart(settings, signal);
  await app.reset(signal);
}

/** Orders take turns, since one may still be under way when its test has timed out. */
async function serveOrders(
  app: AppCopy,
  signal: AbortSignal,
): Promise<{ url: string; close(): Promise<unknown> }> {
  const secretPath = `/${randomUUID()}`;
  let queue: Promise<unknown> = Promise.resolve();
  async function replyTo(request: http.IncomingMessage): Promise<Reply> {
    try {
      await carryOut((await json(request)) as Order, app, signal);
      return { env: app.access.env };
    } catch (error) {
      return { error: (error as Error).message };
    }
  }
  const server = http.createServer((request, response) => {
    if (request.url !== secretPath) response.writeHead(404).end();
    else queue = queue.then(async () => response.end(JSON.stringify(await replyTo(request))));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${portOfServer(server)}${secretPath}`,
    close() {
      server.close().closeAllConnections();
      return queue;
    },
  };
}

export default async function startApp(): Promise<() => Promise<void>> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'relevo-mail-'));
  const mailFile = path.join(folder, 'mail.json');
  function onMail(mail: readonly Mail[]): void {
    fs.writeFileSync(`${mailFile}.new`, JSON.stringify(mail));
    fs.renameSync(`${mailFile}.new`, mailFile);
  }
  const clockPreload = fs.readFileSync(path.join(import.meta.dirname, 'relevo/clock-preload.cjs'), 'utf8');
  const app = new AppCopy({ root, commands, secrets: { all: () => secrets }, clockPreload, onMail }, 'app');
  const ending = new AbortController();
  const orders = await serveOrders(app, ending.signal);
  let services: AppProcess | undefined;

  async function stop(): Promise<void> {
    ending.abort();
    await orders.close();
    await app.stop();
    await services?.stop();
    fs.rmSync(folder, { recursive: true, force: true });
  }

  try {
    if (settings.services) {
      services = await commands.start({ command: settings.services, label: 'services' });
      await waitForServices(services, ending.signal);
    }
    await app.restart(settings, ending.signal);
  } catch (error) {
    await stop();
    throw error;
  }
  Object.assign(process.env, app.access.env, { RELEVO_CONTROL_URL: orders.url, RELEVO_MAIL_FILE: mailFile });
  return stop;
}
