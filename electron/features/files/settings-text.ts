import { isDeepStrictEqual } from 'node:util';
import { applyEdits, modify } from 'jsonc-parser';
import { type AppSettings, appSettingsSchema } from '#shared/features';
import { type ProjectFiles, SETTINGS_FILE, toFileText } from './project-files';
import type { Writes } from './protected-files';

export interface SettingsEdit {
  settings: AppSettings;
  changed: (keyof AppSettings)[];
  /** The file's new text. The user's comments and other fields stay. */
  text: string;
}

/** An empty string or list removes a setting. */
export function editSettings(files: ProjectFiles, changes: AppSettings): SettingsEdit {
  const before = files.settings;
  const isSet = (value: unknown): boolean => value !== '' && !isDeepStrictEqual(value, []);
  const given = Object.entries(changes).filter(([, value]) => value !== undefined);
  const fields = Object.entries({ ...before, ...Object.fromEntries(given) }).filter(([, value]) =>
    isSet(value),
  );
  const settings = appSettingsSchema.parse(Object.fromEntries(fields));
  const changed = appSettingsSchema
    .keyof()
    .options.filter((name) => !isDeepStrictEqual(before[name], settings[name]));
  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  const text = changed.reduce(
    (edited, name) => applyEdits(edited, modify(edited, [name], settings[name], { formattingOptions })),
    files.text(SETTINGS_FILE) ?? toFileText({ version: 1 }),
  );
  return { settings, changed, text };
}

/** Nothing is written when nothing changes. */
export function withSettings(files: ProjectFiles, changes: AppSettings): Writes {
  const { changed, text } = editSettings(files, changes);
  return new Map(changed.length > 0 ? [[SETTINGS_FILE, text]] : []);
}
