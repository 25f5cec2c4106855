import Anthropic, { APIConnectionError, APIError } from '@anthropic-ai/sdk';
import { ANTHROPIC } from '#shared/providers';
import { isClaude } from './catalog';
import { MessagesEncoder } from './messages-request';
import type { Pictures } from './pictures';
import { type Connection, NO_KEY, type Protocol, withoutHeadersIn } from './protocol';
import type { ReplyDraft } from './reply-draft';

const WIDELY_KNOWN_VERSION = '2023-06-01';

function clientFor({ id, baseUrl, apiKey = NO_KEY }: Connection, isCompatible: boolean): Anthropic {
  return new Anthropic({
    apiKey,
    // The library adds /v1, which people often include.
    baseURL: baseUrl.replace(/\/v1\/?$/, ''),
    defaultHeaders: {
      ...(id !== ANTHROPIC && withoutHeadersIn('ANTHROPIC_CUSTOM_HEADERS')),
      // The library sends the key as a bearer token, and some servers read only this header.
      ...(isCompatible && { 'anthropic-version': WIDELY_KNOWN_VERSION, 'x-api-key': apiKey }),
    },
    maxRetries: 0,
    openTelemetry: false,
    logLevel: 'off',
  });
}

/** Counts are cumulative, so a later one replaces an earlier one. Other servers leave some out. */
function count(draft: ReplyDraft, usage: Partial<Anthropic.MessageDeltaUsage> | undefined): void {
  draft.usage = {
    input: usage?.input_tokens ?? draft.usage.input,
    cacheWrite: usage?.cache_creation_input_tokens ?? draft.usage.cacheWrite,
    cacheRead: usage?.cache_read_input_tokens ?? draft.usage.cacheRead,
    output: usage?.output_tokens ?? draft.usage.output,
  };
}

function begin(
  draft: ReplyDraft,
  { index, content_block: block }: Anthropic.RawContentBlockStartEvent,
): void {
  if (block.type === 'text') {
    draft.begin(index, { type: 'text', text: block.text ?? '' });
  } else if (block.type === 'thinking') {
    draft.begin(index, {
      type: 'thinking',
      thinking: block.thinking ?? '',
      signature: block.signature ?? '',
    });
  } else if (block.type === 'redacted_thinking') {
    draft.begin(index, { type: 'redacted_thinking', data: block.data });
  } else if (block.type === 'tool_use') {
    draft.begin(index, {
      type: 'tool_call',
      id: block.id,
      name: block.name,
      input: { ...(block.input as object) },
    });
  }
}

function extend(draft: ReplyDraft, { index, delta }: Anthropic.RawContentBlockDeltaEvent): void {
  if (delta.type === 'input_json_delta') draft.extend(index, delta.partial_json);
  else if (delta.type === 'text_delta') draft.extend(index, delta.text);
  else if (delta.type === 'thinking_delta') draft.extend(index, delta.thinking);
  else if (delta.type === 'signature_delta') draft.sign(index, delta.signature);
}

function read(draft: ReplyDraft, event: Anthropic.RawMessageStreamEvent): void {
  draft.hasBegun = true;
  switch (event.type) {
    case 'message_start':
      return count(draft, event.message.usage);
    case 'content_block_start':
      return begin(draft, event);
    case 'content_block_delta':
      return extend(draft, event);
    case 'message_delta': {
      const { stop_reason, stop_details } = event.delta;
      draft.stop = stop_reason ?? draft.stop;
      draft.explanation = [stop_details?.category, stop_details?.explanation].filter(Boolean).join(': ');
      return count(draft, event.usage);
    }
    case 'message_stop':
      draft.isWhole = true;
      return;
    default:
  }
}

export function messagesProtocol(pictures: Pictures): Protocol {
  const encoder = new MessagesEncoder(pictures);
  return {
    async stream(call, draft, signal) {
      const client = clientFor(call.connection, !isClaude(call.id));
      const headers = { 'content-type': 'application/json', 'x-relevo-purpose': call.request.purpose };
      const { fields, body } = encoder.encode(call);
      for await (const event of await client.messages.create(
        { ...fields, messages: [] },
        { signal, headers, body },
      ))
        read(draft, event);
    },
    get: (connection, signal, path = '/v1/models?limit=1000') =>
      clientFor(connection, connection.id !== ANTHROPIC).get(path, { signal }),
    complaintIn(error) {
      if (!(error instanceof APIError) || error instanceof APIConnectionError) return undefined;
      const { status, type, errorCode: code, headers, apiMessage, message } = error as APIError;
      return { status, type, code, headers, message: apiMessage ?? message };
    },
  };
}
