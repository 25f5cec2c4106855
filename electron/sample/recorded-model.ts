import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ReplyPart } from '#shared/events';
import type { ModelInfo } from '#shared/models';
import type { Delta, ModelReply, ModelRequest, ModelService } from '../model/model';
import { END_OF_RECORDING, type RecordedReply, SESSIONS, VERDICT } from './recording';

const INFO: ModelInfo = {
  id: 'recording',
  name: 'Recording',
  contextTokens: 200_000,
  outputTokens: 32_000,
  efforts: [],
  thinks: false,
  vision: true,
  price: { input: 0, output: 0, cacheRead: 0 },
};
const WORDS_OF_THOUGHT = 8;

/** A reply counts as played unless a pause or a stop kept its calls from ending. */
function nextReply({ purpose, messages }: ModelRequest): RecordedReply {
  if (purpose === 'review') return VERDICT;
  const firstLines = messages[0]?.parts.flatMap((part) =>
    part.type === 'text' ? part.text.split('\n', 1) : [],
  );
  const replies = SESSIONS.find(([cue]) => firstLines?.some((line) => line.includes(cue)))?.[1];
  const played = messages.filter(
    ({ role }, index) =>
      role === 'assistant' &&
      !messages[index + 1]?.parts.some(
        (part) => part.type === 'tool_result' && /stopped the turn|turn ended before/.test(part.text),
      ),
  );
  return replies?.[played.length] ?? END_OF_RECORDING;
}

/** Plays the sample's replies in place of a model. It needs no key and reaches no network. */
export class RecordedModel implements ModelService {
  readonly #msPerWord: number;

  constructor({ msPerWord }: { msPerWord: number }) {
    this.#msPerWord = msPerWord;
  }

  info(): ModelInfo {
    return INFO;
  }

  async reply(
    request: ModelRequest,
    signal: AbortSignal,
    onDelta: (delta: Delta) => void,
  ): Promise<ModelReply> {
    const { text = '', calls = [] } = nextReply(request);
    const usage = { input: 0, cacheWrite: 0, cacheRead: 0, output: 0 };
    const rest = {
      unreadableCalls: [],
      spend: { purpose: request.purpose, model: INFO.id, usage, costUsd: 0 },
    };
    for (const word of text.match(/\S+\s*/g) ?? []) {
      onDelta({ type: 'delta', index: 0, kind: 'text', text: word });
      if (this.#msPerWord > 0 && !signal.aborted) await sleep(this.#msPerWord);
    }
    await sleep(WORDS_OF_THOUGHT * this.#msPerWord, undefined, { signal }).catch(() => undefined);
    if (signal.aborted) return { ...rest, parts: [], stop: 'aborted' };
    const parts: ReplyPart[] = [
      ...(text ? [{ type: 'text', text } as const] : []),
      ...calls.map(
        ([name, input]) => ({ type: 'tool_call', id: `toolu_${randomUUID()}`, name, input }) as const,
      ),
    ];
    return { ...rest, parts, stop: calls.length > 0 ? 'tool_use' : 'end_turn' };
  }
}
