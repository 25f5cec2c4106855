import path from 'node:path';
import { z } from 'zod';
import { SetupError } from '../support/setup-error';
import { readJsonFile, writeJsonFile } from './json-file';

/** Electron's `safeStorage`, or anything else that can seal a string. */
export interface Cipher {
  hasKeyring(): boolean;
  encrypt(text: string): Buffer;
  decrypt(sealed: Buffer): string;
}

const vaultSchema = z.object({
  version: z.literal(1),
  /** By provider. */
  apiKeys: z.record(z.string(), z.base64()).default({}),
  projects: z.record(z.string(), z.record(z.string(), z.base64())),
});
type Sealed = z.infer<typeof vaultSchema>;

/** The API keys and each project's secrets, encrypted. Read at each use, since other processes may write. */
export class Vault {
  readonly #file: string;
  readonly #cipher: Cipher;

  constructor(dataFolder: string, cipher: Cipher) {
    this.#file = path.join(dataFolder, 'vault.json');
    this.#cipher = cipher;
  }

  get hasKeyring(): boolean {
    return this.#cipher.hasKeyring();
  }

  /** The providers that have a key stored. */
  keyHolders(): string[] {
    return Object.keys(this.#read().apiKeys);
  }

  apiKey(provider: string): string | undefined {
    const sealed = new Map(Object.entries(this.#read().apiKeys)).get(provider);
    return sealed && this.#open(sealed, 'API key');
  }

  setApiKey(provider: string, key: string | undefined): void {
    const vault = this.#read();
    const { [provider]: _replaced, ...others } = vault.apiKeys;
    this.#write({ ...vault, apiKeys: key ? { ...others, [provider]: this.#seal(key) } : others });
  }

  secrets(projectId: string): Record<string, string> {
    const sealed = Object.entries(this.#read().projects[projectId] ?? {});
    return Object.fromEntries(sealed.map(([name, value]) => [name, this.#open(value, `secret ${name}`)]));
  }

  setSecret(projectId: string, name: string, value: string | undefined): void {
    const vault = this.#read();
    const { [name]: _replaced, ...others } = vault.projects[projectId] ?? {};
    vault.projects[projectId] = value === undefined ? others : { ...others, [name]: this.#seal(value) };
    this.#write(vault);
  }

  #read(): Sealed {
    return readJsonFile(this.#file, vaultSchema) ?? { version: 1, apiKeys: {}, projects: {} };
  }

  #write(vault: Sealed): void {
    writeJsonFile(this.#file, vault, { mode: 0o600 });
  }

  #seal(text: string): string {
    return this.#cipher.encrypt(text).toString('base64');
  }

  #open(sealed: string, what: string): string {
    try {
      return this.#cipher.decrypt(Buffer.from(sealed, 'base64'));
    } catch (cause) {
      throw new SetupError(`The stored ${what} cannot be decrypted. Unlock the keyring, or enter it again.`, {
        cause,
      });
    }
  }
}
