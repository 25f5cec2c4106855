import type { Cookie, Session } from 'electron';
import { z } from 'zod';
import { readJsonFile, writeJsonFile } from '../../storage/json-file';
import { ignore } from '../portable/time';

const SAVE_AFTER_MS = 1000;

const cookieSchema = z.object({
  url: z.string(),
  name: z.string(),
  value: z.string(),
  domain: z.string().optional(),
  path: z.string().optional(),
  secure: z.boolean().optional(),
  httpOnly: z.boolean().optional(),
  expirationDate: z.number().optional(),
  sameSite: z.enum(['unspecified', 'no_restriction', 'lax', 'strict']),
});
const jarSchema = z.object({ version: z.literal(1), cookies: z.array(cookieSchema) });

function toStored(cookie: Cookie): z.infer<typeof cookieSchema> {
  const url = `${cookie.secure ? 'https' : 'http'}://${cookie.domain?.replace(/^\./, '')}${cookie.path}`;
  return cookieSchema.parse({ ...cookie, url, domain: cookie.hostOnly ? undefined : cookie.domain });
}

/**
 * Keeps a project's cookies in a file of their own. Two processes cannot share a Chromium profile,
 * and this way a sign-in made in the window also holds for `relevo run`.
 */
export class CookieJar {
  readonly loaded: Promise<void>;
  readonly #session: Session;
  readonly #file: string;
  #timer?: NodeJS.Timeout;

  constructor(session: Session, file: string) {
    this.#session = session;
    this.#file = file;
    // A damaged jar costs a sign-in, and is replaced at the next change.
    this.loaded = this.#load()
      .catch(ignore)
      .then(() => void session.cookies.on('changed', this.#onChange));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.loaded;
    this.#session.cookies.off('changed', this.#onChange);
    if (this.#timer) await this.#save();
  }

  readonly #onChange = (): void => {
    this.#timer ??= setTimeout(() => void this.#save().catch(ignore), SAVE_AFTER_MS);
  };

  async #load(): Promise<void> {
    const jar = readJsonFile(this.#file, jarSchema);
    if (!jar) return;
    await this.#session.clearStorageData({ storages: ['cookies'] });
    await Promise.allSettled(jar.cookies.map((cookie) => this.#session.cookies.set(cookie)));
  }

  async #save(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const cookies = await this.#session.cookies.get({});
    writeJsonFile(this.#file, { version: 1, cookies: cookies.map(toStored) }, { mode: 0o600 });
  }
}
