import fs from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { message, scratchFolder } from '../../e2e/support/engine';
import { tryLock } from '../storage/process-lock';
import { openDatabase } from './database';
import { MIGRATIONS } from './migrations';
import { SessionStore } from './session-store';
import { transcriptMarkdown } from './transcript-markdown';

const unexpected = (warning) => expect.fail(warning);

function withOneSession(text = 'Hello') {
  const folder = scratchFolder();
  const database = openDatabase(folder, unexpected);
  const store = new SessionStore(database, 'p');
  const { id } = store.create({ kind: 'chat', title: 'First' });
  store.append(id, 1, { type: 'user_message', ...message(text) });
  return { folder, file: path.join(folder, 'relevo.db'), database, store, id };
}

test('a migration takes a backup first, and keeps the sessions', () => {
  const { folder, database, id } = withOneSession();
  database.close();
  const migrated = openDatabase(folder, unexpected, [
    ...MIGRATIONS,
    'ALTER TABLE sessions ADD COLUMN colour TEXT',
  ]);
  expect(new SessionStore(migrated, 'p').events(id)).toMatchObject([{ text: 'Hello' }]);
  const backup = new Sqlite(
    path.join(
      folder,
      fs.readdirSync(folder).find((name) => name.endsWith('.backup')),
    ),
  );
  expect(backup.pragma('user_version', { simple: true })).toBe(MIGRATIONS.length);
  expect(new SessionStore(backup, 'p').events(id)).toHaveLength(1);
});

test('a database from a newer version is refused untouched', () => {
  const { folder, file, database } = withOneSession();
  database.pragma('user_version = 99');
  database.close();
  const before = fs.readFileSync(file);
  expect(() => openDatabase(folder, unexpected)).toThrow('newer version');
  expect(fs.readFileSync(file).equals(before)).toBe(true);
});

test.each([0, 4096 * 2])(
  'a database damaged at byte %i is kept aside and reported, and work goes on',
  (offset) => {
    const { folder, file, database } = withOneSession();
    database.close();
    const damaged = fs.readFileSync(file).fill(0x55, offset, offset + 4096 * 4);
    fs.writeFileSync(file, damaged);
    const warnings = [];
    const store = new SessionStore(
      openDatabase(folder, (warning) => warnings.push(warning)),
      'p',
    );
    expect(fs.readFileSync(/kept as (\S+),/.exec(warnings[0])[1]).equals(damaged)).toBe(true);
    store.create({ kind: 'chat', title: 'Second' });
    expect(store.list()).toMatchObject([{ title: 'Second' }]);
  },
);

test('events cannot be edited, and go with their session, children and search entries included', () => {
  const { database, store, id } = withOneSession();
  expect(() => database.exec("UPDATE events SET body = '{}'")).toThrow('never edited');
  const child = store.create({ kind: 'subagent', title: 'Child', parent: id });
  store.append(child.id, 1, { type: 'user_message', ...message('Hello') });
  store.delete(id);
  for (const table of ['sessions', 'events', 'event_text']) {
    expect(database.prepare(`SELECT count(*) FROM ${table}`).pluck().get()).toBe(0);
  }
});

test('search finds words in this project, and takes any query as text', () => {
  const { database, store, id } = withOneSession('Fix the "piñata" AND its stick');
  for (const query of ['pinata', 'piña', '"piñata', 'stick AND'])
    expect(store.search(query)).toMatchObject([{ session: id, seq: 1 }]);
  for (const query of ['', '"', '*', 'NEAR(', 'text:x OR stick', '\0'])
    expect(store.search(query)).toEqual([]);
  expect(new SessionStore(database, 'another').search('stick')).toEqual([]);
});

test('an exported result cannot close its own fence', () => {
  const markdown = transcriptMarkdown('T', [
    { type: 'tool_result', callId: 'c', text: '```\n# no', isError: false, seq: 1, at: 0 },
  ]);
  expect(markdown).toContain('````\n```\n# no\n````');
});

test('a lock has one holder at a time', () => {
  const file = path.join(scratchFolder(), 'locks', 'a.lock');
  const first = tryLock(file);
  expect(tryLock(file)).toBeUndefined();
  first[Symbol.dispose]();
  expect(tryLock(file)).toBeDefined();
});
