import fs from 'node:fs';
import { fitPicture } from '../browser/pictures/fit-picture';
import { type Database, openDatabase } from '../memory/database';
import { ProjectStore } from '../memory/project-store';
import { AnthropicService, type Connection } from '../model/anthropic-service';
import { type Log, openLog } from '../storage/log';
import { PictureStore } from '../storage/picture-store';
import { SettingsStore } from '../storage/settings-store';
import { type Cipher, Vault } from '../storage/vault';
import { Emitter } from '../support/emitter';
import { redactValues } from '../support/redact';
import { SetupError } from '../support/setup-error';

export interface HostOptions {
  dataFolder: string;
  cipher: Cipher;
  /** These override the stored settings. */
  environment: Partial<Connection>;
}

/** What all the projects of one Relevo process share: the data folder and the model service. */
export class Host implements Disposable {
  readonly dataFolder: string;
  readonly log: Log;
  readonly database: Database;
  readonly projects: ProjectStore;
  readonly settings: SettingsStore;
  readonly vault: Vault;
  readonly pictures: PictureStore;
  readonly service: AnthropicService;
  /** Each is told once, until the user dismisses it. */
  readonly warnings = new Set<string>();
  readonly warned = new Emitter<string>();
  readonly #environment: Partial<Connection>;

  constructor({ dataFolder, cipher, environment }: HostOptions) {
    fs.mkdirSync(dataFolder, { recursive: true, mode: 0o700 });
    this.dataFolder = fs.realpathSync.native(dataFolder);
    this.#environment = environment;
    this.log = openLog(this.dataFolder);
    this.database = openDatabase(this.dataFolder, (message) => this.warn(message));
    this.projects = new ProjectStore(this.database);
    this.settings = new SettingsStore(this.dataFolder);
    this.vault = new Vault(this.dataFolder, cipher);
    this.pictures = new PictureStore(this.dataFolder);
    this.service = new AnthropicService(() => this.connection(), this.pictures);
  }

  get keySource(): 'environment' | 'stored' | 'none' {
    if (this.#environment.apiKey) return 'environment';
    return this.vault.hasApiKey ? 'stored' : 'none';
  }

  /** Throws when there is no key, or the address cannot be used. */
  connection(): Connection {
    const apiKey = this.#apiKey();
    if (!apiKey)
      throw new SetupError('There is no API key. Enter one in Settings, or set ANTHROPIC_API_KEY.');
    const baseUrl = this.#environment.baseUrl ?? this.settings.current.baseUrl;
    if (!/^https?:$/.test(URL.parse(baseUrl)?.protocol ?? '')) {
      throw new SetupError(`ANTHROPIC_BASE_URL must be an http or https address, and is "${baseUrl}".`);
    }
    return { apiKey, baseUrl };
  }

  /** For anything that is about to be stored or sent. */
  withoutApiKey(text: string): string {
    return redactValues(text, [this.#apiKey() ?? '']);
  }

  /** Stores an image from outside in a form that the model service accepts, and gives its id. Throws if it is corrupt. */
  async importPicture(bytes: Uint8Array): Promise<string> {
    return this.pictures.save(await fitPicture(bytes));
  }

  warn(message: string): void {
    if (this.warnings.has(message)) return;
    this.warnings.add(message);
    this.log.error(message);
    this.warned.emit(message);
  }

  [Symbol.dispose](): void {
    this.database.close();
  }

  #apiKey(): string | undefined {
    return this.#environment.apiKey ?? this.vault.apiKey();
  }
}
