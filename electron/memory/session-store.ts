import { randomUUID } from 'node:crypto';
import type { LoggedEvent, SessionEvent, SessionSummary, UserMessage } from '#shared/events';
import type { SessionHit } from '#shared/ipc/session';
import { type Database, explainingFailure } from './database';

const MAX_HITS = 50;
/** The start of a result is enough to find it by, and keeps the index small. */
const INDEXED_RESULT_CHARS = 4000;
const SUMMARY_COLUMNS =
  'id, title, kind, created_at AS createdAt, updated_at AS updatedAt, unfinished, model';

type SummaryRow = Omit<SessionSummary, 'unfinished' | 'model'> & { unfinished: number; model: string | null };

const toSummary = (row: SummaryRow): SessionSummary => ({
  ...row,
  unfinished: row.unfinished === 1,
  model: row.model ?? undefined,
});

function searchableText(event: SessionEvent): string | undefined {
  if (event.type === 'user_message') return event.text;
  if (event.type === 'tool_result') return event.text.slice(0, INDEXED_RESULT_CHARS);
  if (event.type !== 'reply') return undefined;
  return event.parts
    .map((part) => {
      if (part.type === 'text') return part.text;
      return part.type === 'tool_call' ? JSON.stringify(part.input).slice(0, INDEXED_RESULT_CHARS) : '';
    })
    .join('\n');
}

/** Each word is quoted, so that nothing the user types is query syntax. */
function toMatchQuery(query: string): string {
  const words = query.match(/[^\s\0]+/g) ?? [];
  return words.map((word) => `"${word.replaceAll('"', '""')}"*`).join(' ');
}

const OF_PROVIDER = "parent IS NULL AND instr(model, ? || ':') = 1";

/** In all projects. */
export function countSessionsUsing(database: Database, provider: string): number {
  return Number(database.prepare(`SELECT count(*) FROM sessions WHERE ${OF_PROVIDER}`).pluck().get(provider));
}

/** Such a session waits for the user to choose a model, rather than go to a provider that they did not choose. */
export function detachSessionsFrom(database: Database, provider: string): void {
  database.prepare(`UPDATE sessions SET model = '' WHERE ${OF_PROVIDER}`).run(provider);
}

/** One project's sessions and their append-only logs. */
export class SessionStore {
  readonly #database: Database;
  readonly #project: string;
  readonly #append: (session: string, seq: number, at: number, event: SessionEvent) => void;

  constructor(database: Database, project: string) {
    this.#database = database;
    this.#project = project;
    const insert = database.prepare('INSERT INTO events (session, seq, at, body) VALUES (?, ?, ?, ?)');
    const index = database.prepare('INSERT INTO event_text (rowid, text) VALUES (?, ?)');
    this.#append = database.transaction((session: string, seq: number, at: number, event: SessionEvent) => {
      const { lastInsertRowid } = insert.run(session, seq, at, JSON.stringify(event));
      const text = searchableText(event);
      if (text) index.run(lastInsertRowid, text);
    });
  }

  create({
    kind,
    title,
    parent,
    model,
  }: Pick<SessionSummary, 'kind' | 'title' | 'model'> & { parent?: string }): SessionSummary {
    const [id, now] = [randomUUID(), Date.now()];
    this.#run(
      'INSERT INTO sessions (id, project, parent, kind, title, model, created_at, updated_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?)',
      [id, this.#project, parent, kind, title, model, now, now],
    );
    return { id, kind, title, model, createdAt: now, updatedAt: now, unfinished: false };
  }

  find(id: string): SessionSummary | undefined {
    const sql = `SELECT ${SUMMARY_COLUMNS} FROM sessions WHERE project = ? AND id = ?`;
    return this.#all<SummaryRow>(sql, [this.#project, id]).map(toSummary)[0];
  }

  list(): SessionSummary[] {
    const sql = `SELECT ${SUMMARY_COLUMNS} FROM sessions WHERE project = ? AND kind IN ('chat', 'build', 'qa', 'cover')
                 ORDER BY updated_at DESC, rowid DESC`;
    return this.#all<SummaryRow>(sql, [this.#project]).map(toSummary);
  }

  rename(id: string, title: string): void {
    this.#run('UPDATE sessions SET title = ? WHERE project = ? AND id = ?', [title, this.#project, id]);
  }

  setModel(id: string, model: string): void {
    this.#run('UPDATE sessions SET model = ? WHERE id = ?', [model, id]);
  }

  /** The messages that wait for the session's next step. */
  queueOf(id: string): UserMessage[] {
    const [row] = this.#all<{ queue: string }>('SELECT queue FROM sessions WHERE id = ?', [id]);
    return row ? (JSON.parse(row.queue) as UserMessage[]) : [];
  }

  setQueue(id: string, messages: UserMessage[]): void {
    this.#run('UPDATE sessions SET queue = ? WHERE id = ?', [JSON.stringify(messages), id]);
  }

  /** A session that is still marked as in a turn when it is next opened was cut off by a crash. */
  markInTurn(id: string, inTurn: boolean): void {
    this.#run('UPDATE sessions SET unfinished = ?, updated_at = ? WHERE id = ?', [
      Number(inTurn),
      Date.now(),
      id,
    ]);
  }

  delete(id: string): void {
    this.#run('DELETE FROM sessions WHERE project = ? AND id = ?', [this.#project, id]);
  }

  append(session: string, seq: number, event: SessionEvent): LoggedEvent {
    const at = Date.now();
    explainingFailure(this.#database, () => this.#append(session, seq, at, event));
    return { ...event, seq, at };
  }

  /** Fills a new session with events of another, under the same numbers. */
  copy(events: LoggedEvent[], session: string): void {
    const copyAll = this.#database.transaction(() => {
      for (const { seq, at, ...event } of events) this.#append(session, seq, at, event);
    });
    explainingFailure(this.#database, copyAll);
  }

  events(session: string, afterSeq = 0): LoggedEvent[] {
    const sql = 'SELECT seq, at, body FROM events WHERE session = ? AND seq > ? ORDER BY seq';
    const rows = this.#all<{ seq: number; at: number; body: string }>(sql, [session, afterSeq]);
    return rows.map(({ seq, at, body }) => Object.assign(JSON.parse(body) as SessionEvent, { seq, at }));
  }

  /** The same as `events`, as JSON, without parsing any. Each body is an object, so its fields follow the number and the time. */
  eventsAsJson(session: string): string {
    const sql = `SELECT '[' || coalesce(group_concat('{"seq":' || seq || ',"at":' || at || ',' || substr(body, 2), ',' ORDER BY seq), '') || ']' AS json
                 FROM events WHERE session = ?`;
    return this.#all<{ json: string }>(sql, [session])[0]?.json ?? '[]';
  }

  search(query: string): SessionHit[] {
    const match = toMatchQuery(query);
    const sql = `SELECT sessions.id AS session, title, seq, snippet(event_text, 0, '', '', '…', 16) AS excerpt
                 FROM event_text
                 JOIN events ON events.id = event_text.rowid
                 JOIN sessions ON sessions.id = events.session
                 WHERE event_text MATCH ? AND project = ? AND kind IN ('chat', 'build', 'qa', 'cover')
                 ORDER BY rank LIMIT ?`;
    return match ? this.#all<SessionHit>(sql, [match, this.#project, MAX_HITS]) : [];
  }

  #run(sql: string, values: unknown[]): void {
    explainingFailure(this.#database, () => this.#database.prepare(sql).run(values));
  }

  #all<Row>(sql: string, values: unknown[]): Row[] {
    return explainingFailure(this.#database, () => this.#database.prepare<unknown[], Row>(sql).all(values));
  }
}
