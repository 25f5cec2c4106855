import type { EventOf, LoggedEvent, WorkingMemory } from '#shared/events';
import { EMPTY_MEMORY } from '../memory/working-memory';
import { ContextWindow } from './context-window';

/** All that a running session needs of its log, folded, so that the log itself need not stay in memory. */
export class Conversation {
  readonly window = new ContextWindow();
  /** What the user, or Relevo in their place, has said. It outlives every compaction. */
  readonly requests: Pick<EventOf<'user_message'>, 'seq' | 'text' | 'author'>[] = [];
  /** Each file's hash as the model last knew it, least recently seen first. */
  readonly fileHashes = new Map<string, string>();
  readonly filesWritten = new Set<string>();
  /** The files that the calls of the last reply read or wrote. */
  readonly justTouched = new Set<string>();
  memory: WorkingMemory = EMPTY_MEMORY;
  /** When the user last edited the working memory; 0 if never. */
  memoryEditedSeq = 0;
  workspaceState: unknown;
  checkpoint?: string;
  lastSeq = 0;

  constructor(events: LoggedEvent[] = []) {
    for (const event of events) this.apply(event);
  }

  apply(event: LoggedEvent): void {
    this.lastSeq = event.seq;
    this.window.apply(event);
    switch (event.type) {
      case 'user_message':
        this.requests.push({ seq: event.seq, text: event.text, author: event.author });
        break;
      case 'reply':
        this.justTouched.clear();
        break;
      case 'memory_changed':
        this.memory = event.memory;
        if (event.byUser) this.memoryEditedSeq = event.seq;
        break;
      case 'workspace_seen':
        this.workspaceState = event.state;
        break;
      case 'checkpoint':
        this.checkpoint = event.id;
        break;
      case 'tool_result':
        for (const { path, hash, how } of event.files ?? []) {
          this.justTouched.add(path);
          this.fileHashes.delete(path);
          this.fileHashes.set(path, hash);
          if (how === 'written') this.filesWritten.add(path);
        }
        break;
      default:
    }
  }
}
