/** Migration N takes the database from version N to N + 1. A released one is never edited: add another. */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    root TEXT NOT NULL UNIQUE,
    trusted INTEGER NOT NULL DEFAULT 0,
    opened_at INTEGER -- NULL keeps a project off the recent list
  ) STRICT;

  CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    parent TEXT REFERENCES sessions (id) ON DELETE CASCADE,
    kind TEXT NOT NULL,
    title TEXT NOT NULL,
    unfinished INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX sessions_by_project ON sessions (project, updated_at);
  CREATE INDEX sessions_by_parent ON sessions (parent);

  CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (session, seq)
  ) STRICT;

  CREATE TRIGGER events_are_append_only BEFORE UPDATE ON events
  BEGIN SELECT RAISE(ABORT, 'events are never edited'); END;

  CREATE VIRTUAL TABLE event_text USING fts5 (text, tokenize = 'unicode61 remove_diacritics 2');
  CREATE TRIGGER forget_event_text AFTER DELETE ON events
  BEGIN DELETE FROM event_text WHERE rowid = old.id; END;
  `,
  `
  ALTER TABLE sessions ADD COLUMN model TEXT; -- NULL before the first turn, and empty once its provider is removed
  ALTER TABLE sessions ADD COLUMN queue TEXT NOT NULL DEFAULT '[]';
  UPDATE sessions SET model = (
    SELECT body ->> '$.spend.model' FROM events
    WHERE session = sessions.id AND body ->> '$.type' = 'reply'
    ORDER BY seq DESC LIMIT 1
  );
  `,
];
