import OpenAI, { APIConnectionError, APIError } from 'openai';
import type { ReplyPart } from '#shared/events';
import { encodeChat } from './openai-request';
import type { Pictures } from './pictures';
import { type Connection, NO_KEY, type Protocol, withoutHeadersIn } from './protocol';
import type { ReplyDraft } from './reply-draft';

/** Not part of OpenAI's own API, but where other servers put a model's thinking. */
const REASONING_FIELDS = ['reasoning_content', 'reasoning'] as const;
type ChunkDelta = OpenAI.ChatCompletionChunk.Choice.Delta &
  Partial<Record<(typeof REASONING_FIELDS)[number], string>>;

const STOP_REASONS: Record<string, string> = {
  tool_calls: 'tool_use',
  length: 'max_tokens',
  content_filter: 'refusal',
};

function clientFor({ id, baseUrl, apiKey = NO_KEY }: Connection): OpenAI {
  const forOthers = {
    organization: null,
    project: null,
    defaultHeaders: withoutHeadersIn('OPENAI_CUSTOM_HEADERS'),
  };
  return new OpenAI({
    apiKey,
    // The library expects the /v1 that people often leave out.
    baseURL: new URL(baseUrl).pathname === '/' ? new URL('v1', baseUrl).href : baseUrl,
    ...(id !== 'openai' && forOthers),
    maxRetries: 0,
    logLevel: 'off',
  });
}

/** Chunks have no blocks, so this numbers the parts as they first appear. */
class ChunkReader {
  readonly #draft: ReplyDraft;
  readonly #indexes = new Map<string, number>();
  readonly #callKeys = new Map<number | undefined, string>();

  constructor(draft: ReplyDraft) {
    this.#draft = draft;
  }

  read({ choices, usage }: Partial<OpenAI.ChatCompletionChunk>): void {
    const draft = this.#draft;
    draft.hasBegun = true;
    if (usage) {
      const cacheRead = usage.prompt_tokens_details?.cached_tokens ?? 0;
      draft.usage = {
        input: usage.prompt_tokens - cacheRead,
        cacheWrite: 0,
        cacheRead,
        output: usage.completion_tokens,
      };
    }
    const [choice] = choices ?? [];
    if (choice?.delta) this.#readDelta(choice.delta);
    if (!choice?.finish_reason) return;
    draft.stop = draft.explanation ? 'refusal' : (STOP_REASONS[choice.finish_reason] ?? 'end_turn');
    draft.isWhole = true;
  }

  #readDelta(delta: ChunkDelta): void {
    const field = REASONING_FIELDS.find((name) => delta[name]);
    if (field) this.#add('thinking', delta[field], { type: 'thinking', thinking: '', signature: field });
    if (delta.content) this.#add('text', delta.content, { type: 'text', text: '' });
    if (delta.refusal) this.#draft.explanation = (this.#draft.explanation ?? '') + delta.refusal;
    for (const { index, id, function: called } of delta.tool_calls ?? []) {
      // Some servers give every call the index 0, and only a new id tells them apart.
      if (called?.name) this.#callKeys.set(index, `${index} ${id}`);
      const key = this.#callKeys.get(index);
      if (key)
        this.#add(key, called?.arguments, {
          type: 'tool_call',
          id: key,
          name: called?.name ?? '',
          input: {},
        });
    }
  }

  #add(key: string, text: string | undefined, empty: ReplyPart): void {
    const index = this.#indexes.get(key) ?? this.#indexes.size;
    if (!this.#indexes.has(key)) this.#draft.begin(index, empty);
    this.#indexes.set(key, index);
    this.#draft.extend(index, text ?? '');
  }
}

export function openAiProtocol(pictures: Pictures): Protocol {
  return {
    async stream(call, draft, signal) {
      const reader = new ChunkReader(draft);
      const options = { signal, headers: { 'x-relevo-purpose': call.request.purpose } };
      const chunks = await clientFor(call.connection).chat.completions.create(
        encodeChat(call, pictures),
        options,
      );
      for await (const chunk of chunks) reader.read(chunk);
    },
    get: (connection, signal, path = '/models') => clientFor(connection).get(path, { signal }),
    complaintIn(error) {
      if (!(error instanceof APIError) || error instanceof APIConnectionError) return undefined;
      const { status, type, code, headers, message } = error as APIError;
      return { status, type, code, headers, message: message.replace(/^\d{3} (?!status code)/, '') };
    },
  };
}
