import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../e2e/support/engine';
import { PictureStore } from './picture-store';
import { pruneFolder } from './prune-folder';
import { SettingsStore } from './settings-store';

function settingsFrom(text) {
  const folder = scratchFolder();
  const file = path.join(folder, 'settings.json');
  fs.writeFileSync(file, text);
  return { file, open: () => new SettingsStore(folder) };
}

test('settings are read as people save them, and fields that Relevo does not know are kept', () => {
  const { file, open } = settingsFrom(
    '\uFEFF{\r\n  // mine\r\n  "theme": "dark",\r\n  "future": 1,\r\n}\r\n',
  );
  const settings = open();
  expect(settings.current).toMatchObject({ theme: 'dark', contextWindowTokens: 200_000 });
  settings.update({ effort: 'high' });
  expect(JSON.parse(fs.readFileSync(file, 'utf8'))).toEqual({
    version: 1,
    theme: 'dark',
    future: 1,
    effort: 'high',
  });
});

test('a fault in the settings is named with its line, and a bad change is not stored', () => {
  expect(settingsFrom('{\n  "theme": dark\n}').open).toThrow(/settings\.json:2: not valid JSON/);
  expect(settingsFrom('{\n\n  "effort": "huge"\n}').open).toThrow(/settings\.json:3: "effort"/);
  const { file, open } = settingsFrom('{}');
  expect(() => open().update({ contextWindowTokens: 5 })).toThrow('at least 16000');
  expect(fs.readFileSync(file, 'utf8')).toBe('{}');
});

test('pruning removes the oldest files first', async () => {
  const folder = scratchFolder();
  fs.mkdirSync(path.join(folder, 'inner'));
  for (const [age, name] of ['new', 'inner/middle', 'old'].entries()) {
    fs.writeFileSync(path.join(folder, name), '12345');
    fs.utimesSync(path.join(folder, name), 1000 - age, 1000 - age);
  }
  await pruneFolder(folder, 10);
  expect(fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).toSorted()).toEqual([
    'inner',
    path.join('inner', 'middle'),
    'new',
  ]);
});

test('the picture store gives back its pictures and no other file', () => {
  const folder = scratchFolder();
  fs.writeFileSync(path.join(folder, 'vault.json'), 'secret');
  const pictures = new PictureStore(folder);
  const picture = { bytes: Buffer.from('pixels'), type: 'image/jpeg' } as const;
  expect(pictures.load(pictures.save(picture))).toEqual(picture);
  expect(pictures.load('../vault.json')).toBeUndefined();
});
