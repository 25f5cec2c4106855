import type Anthropic from '@anthropic-ai/sdk';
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

/**
 * Puts a reply together from raw stream events. The SDK's own helper is not used, because it repairs
 * cut-off tool input into something that would pass validation and run.
 */
export class ReplyAssembler {
  usage: Usage = { input: 0, cacheWrite: 0, cacheRead: 0, output: 0 };
  hasBegun = false;
  isWhole = false;
  readonly #onDelta: (delta: Delta) => void;
  readonly #parts = new Map<number, ReplyPart>();
  readonly #inputJson = new Map<number, string>();
  #stop = 'end_turn';
  #explanation?: string;

  constructor(onDelta: (delta: Delta) => void) {
    this.#onDelta = onDelta;
  }

  add(event: Anthropic.RawMessageStreamEvent): void {
    switch (event.type) {
      case 'message_start':
        this.hasBegun = true;
        return this.#count(event.message.usage);
      case 'content_block_start':
        return this.#start(event.index, event.content_block);
      case 'content_block_delta':
        return this.#extend(event.index, event.delta);
      case 'message_delta': {
        const { stop_reason, stop_details } = event.delta;
        this.#stop = stop_reason ?? this.#stop;
        this.#explanation = [stop_details?.category, stop_details?.explanation].filter(Boolean).join(': ');
        return this.#count(event.usage);
      }
      case 'message_stop':
        this.isWhole = true;
        return;
      default:
    }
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
    if (this.isWhole) return { parts, stop: this.#stop, explanation: this.#explanation, unreadableCalls };
    return { parts: parts.filter((part) => part.type === 'text'), stop: 'aborted', unreadableCalls: [] };
  }

  /** Counts are cumulative, so a later one replaces an earlier one. */
  #count(usage: Anthropic.Usage | Anthropic.MessageDeltaUsage): void {
    this.usage = {
      input: usage.input_tokens ?? this.usage.input,
      cacheWrite: usage.cache_creation_input_tokens ?? this.usage.cacheWrite,
      cacheRead: usage.cache_read_input_tokens ?? this.usage.cacheRead,
      output: usage.output_tokens,
    };
  }

  #start(index: number, block: Anthropic.RawContentBlockStartEvent['content_block']): void {
    if (block.type === 'text') {
      this.#parts.set(index, { type: 'text', text: block.text });
    } else if (block.type === 'thinking') {
      this.#parts.set(index, { type: 'thinking', thinking: block.thinking, signature: block.signature });
    } else if (block.type === 'redacted_thinking') {
      this.#parts.set(index, { type: 'redacted_thinking', data: block.data });
    } else if (block.type === 'tool_use') {
      this.#parts.set(index, { type: 'tool_call', id: block.id, name: block.name, input: {} });
      this.#onDelta({ type: 'delta', index, kind: 'tool_call', text: block.name });
    }
  }

  #extend(index: number, delta: Anthropic.RawContentBlockDelta): void {
    const part = this.#parts.get(index);
    if (delta.type === 'input_json_delta') {
      this.#inputJson.set(index, (this.#inputJson.get(index) ?? '') + delta.partial_json);
    } else if (delta.type === 'text_delta' && part?.type === 'text') {
      part.text += delta.text;
      this.#onDelta({ type: 'delta', index, kind: 'text', text: delta.text });
    } else if (delta.type === 'thinking_delta' && part?.type === 'thinking') {
      part.thinking += delta.thinking;
      this.#onDelta({ type: 'delta', index, kind: 'thinking', text: delta.thinking });
    } else if (delta.type === 'signature_delta' && part?.type === 'thinking') {
      part.signature = delta.signature;
    }
  }
}
