import { activeBranch } from '#shared/active-branch';
import type { LiveEvent, LoggedEvent, SessionEvent } from '#shared/events';
import { Conversation } from '../context/conversation';
import type { SessionStore } from '../memory/session-store';
import { Emitter } from '../support/emitter';
import type { Redact } from '../support/redact';
import { redactEvent } from './redact-event';

/** One session's log and its fold. An event is redacted and stored before anybody hears of it. */
export class SessionLog {
  readonly id: string;
  readonly events = new Emitter<LoggedEvent | LiveEvent>();
  readonly #store: SessionStore;
  readonly #redact: Redact;
  #conversation = new Conversation();

  constructor(id: string, store: SessionStore, redact: Redact) {
    this.#redact = redact;
    this.id = id;
    this.#store = store;
    this.#refold();
  }

  /** A new object after each rewind. */
  get conversation(): Conversation {
    return this.#conversation;
  }

  all(): LoggedEvent[] {
    return this.#store.events(this.id);
  }

  record(event: SessionEvent): LoggedEvent {
    const logged = this.#store.append(
      this.id,
      this.#conversation.lastSeq + 1,
      redactEvent(event, this.#redact),
    );
    this.#take(logged);
    return logged;
  }

  /** Takes in what another process has appended. */
  catchUp(): void {
    for (const event of this.#store.events(this.id, this.#conversation.lastSeq)) this.#take(event);
  }

  /** Gives every open call a result, as the service requires before anything else may follow. */
  closeOpenCalls(text: string): void {
    for (const { id } of this.#conversation.window.openCalls) {
      this.record({ type: 'tool_result', callId: id, text, isError: true });
    }
  }

  #take(event: LoggedEvent): void {
    if (event.type === 'rewound') this.#refold(event.seq);
    else this.#conversation.apply(event);
    this.events.emit(event);
  }

  #refold(upToSeq = Infinity): void {
    const events = this.all().filter(({ seq }) => seq <= upToSeq);
    this.#conversation = new Conversation(activeBranch(events));
    this.#conversation.lastSeq = events.at(-1)?.seq ?? 0;
  }
}
