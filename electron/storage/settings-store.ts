import path from 'node:path';
import { z } from 'zod';
import { type Settings, settingsSchema } from '#shared/settings';
import { Emitter } from '../support/emitter';
import { SetupError } from '../support/setup-error';
import { readJsonFile, writeJsonFile } from './json-file';

const versioned = z.looseObject({ version: z.literal(1).optional() });

/** The user's settings. Only what they changed is stored, so that the rest follows new defaults. */
export class SettingsStore {
  readonly changed = new Emitter();
  readonly #file: string;
  #current: Settings;

  constructor(dataFolder: string) {
    this.#file = path.join(dataFolder, 'settings.json');
    this.#current = readJsonFile(this.#file, settingsSchema) ?? settingsSchema.parse({});
  }

  get current(): Settings {
    return this.#current;
  }

  update(changes: Partial<Settings> | Record<string, unknown>): void {
    const stored = { version: 1, ...readJsonFile(this.#file, versioned), ...changes };
    const parsed = settingsSchema.safeParse(stored);
    if (!parsed.success) throw new SetupError(parsed.error.issues.map(({ message }) => message).join(' '));
    writeJsonFile(this.#file, stored);
    this.#current = parsed.data;
    this.changed.emit();
  }
}
