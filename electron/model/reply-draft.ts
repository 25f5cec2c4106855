import { randomBytes } from 'node:crypto';
import type { ReplyPart } from '#shared/events';
import type { Usage } from '#shared/models';
import type { Delta, ModelReply } from './model';

function parseInput(json: string): Record<string, unknown> | undefined {
  try {
    const input: unknown = JSON.parse(json);
    return input && typeof input === 'object' && !Array.isArray(input) ? { ...input } : undefined;
  } catch {
    return undefined;
  }
}

/** Other servers repeat call ids and pass on any name that a model invents. Stored so, both would be rejected later. */
function madePortable(part: ReplyPart, origin: string): ReplyPart[] {
  if (part.type === 'redacted_thinking') return [];
  if (part.type === 'thinking') return [{ ...part, origin }];
  if (part.type === 'text') return [part];
  const name = part.name.replaceAll(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
  return [{ ...part, id: `call_${randomBytes(12).toString('hex')}`, name }];
}

/**
 * A reply as it streams in. The libraries' own helpers are not used, because they repair cut-off tool
 * input into something that would pass validation and run.
 */
export class ReplyDraft {
  usage: Usage = { input: 0, cacheWrite: 0, cacheRead: 0, output: 0 };
  hasBegun = false;
  isWhole = false;
  stop = 'end_turn';
  explanation?: string;
  readonly #onDelta: (delta: Delta) => void;
  readonly #origin?: string;
  readonly #parts = new Map<number, ReplyPart>();
  readonly #inputJson = new Map<number, string>();

  /** `origin` names the model, unless it is Claude answering in its own protocol. */
  constructor(onDelta: (delta: Delta) => void, origin?: string) {
    this.#onDelta = onDelta;
    this.#origin = origin;
  }

  begin(index: number, part: ReplyPart): void {
    const [kept] = this.#origin ? madePortable(part, this.#origin) : [part];
    if (kept) this.#parts.set(index, kept);
    if (kept?.type === 'tool_call')
      this.#onDelta({ type: 'delta', index, kind: 'tool_call', text: kept.name });
  }

  /** Adds to a part's text or thinking, or to the JSON of a call's input. */
  extend(index: number, text: string): void {
    const part = this.#parts.get(index);
    if (!part || part.type === 'redacted_thinking') return;
    if (part.type === 'tool_call')
      return void this.#inputJson.set(index, (this.#inputJson.get(index) ?? '') + text);
    if (part.type === 'text') part.text += text;
    else part.thinking += text;
    this.#onDelta({ type: 'delta', index, kind: part.type, text });
  }

  sign(index: number, signature: string): void {
    const part = this.#parts.get(index);
    if (part?.type === 'thinking') part.signature = signature;
  }

  finish(): Omit<ModelReply, 'spend'> {
    const unreadableCalls: string[] = [];
    for (const [index, json] of this.#inputJson) {
      const call = this.#parts.get(index);
      if (call?.type !== 'tool_call' || json === '') continue;
      const input = parseInput(json);
      if (input) call.input = input;
      else unreadableCalls.push(call.id);
    }

    // The service rejects a history with blank text, or with a message that ends in thinking.
    const parts = [...this.#parts.values()].filter((part) => part.type !== 'text' || part.text.trim());
    while (parts.at(-1)?.type.endsWith('thinking')) parts.pop();
    if (!this.isWhole)
      return { parts: parts.filter((part) => part.type === 'text'), stop: 'aborted', unreadableCalls: [] };

    // Several servers end a reply with calls as they end any other.
    const isCalling =
      this.#origin && this.stop === 'end_turn' && parts.some(({ type }) => type === 'tool_call');
    return {
      parts,
      stop: isCalling ? 'tool_use' : this.stop,
      explanation: this.explanation,
      unreadableCalls,
    };
  }
}
