// How the stand-in reads a request: as one sequence of blocks, each with a fingerprint of all before it.
import { createHash } from 'node:crypto';

const CHARS_PER_TOKEN = 3.6;
const TOKENS_PER_IMAGE = 1400;

export const blocksIn = (content) =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);
export const isThinking = (block) => block.type === 'thinking';

function sortedWithoutMarks(value) {
  if (Array.isArray(value)) return value.map(sortedWithoutMarks);
  if (value === null || typeof value !== 'object') return value;
  const keys = Object.keys(value).filter((key) => key !== 'cache_control');
  return keys.sort().map((key) => [key, sortedWithoutMarks(value[key])]);
}

function tokensIn(block) {
  if (block.type === 'image') return TOKENS_PER_IMAGE;
  if (block.type !== 'tool_result') return Math.ceil(JSON.stringify(block).length / CHARS_PER_TOKEN);
  return blocksIn(block.content).reduce((sum, inner) => sum + tokensIn(inner), 12);
}

/** `prefix` covers a block and all before it, but no thinking; `tokens` is the running total. */
export function readPrompt(body) {
  const sequence = [
    ...(body.tools ?? []).map((block) => ['tools', block]),
    ...blocksIn(body.system).map((block) => ['system', block]),
    ...body.messages.flatMap(({ role, content }) => blocksIn(content).map((block) => [role, block])),
  ];
  const hash = createHash('sha1');
  let tokens = 0;
  return sequence.map(([role, block]) => {
    const { cache_control: mark, ...content } = block;
    if (!isThinking(block)) hash.update(JSON.stringify([role, sortedWithoutMarks(content)]));
    tokens += tokensIn(content);
    return { block, mark, tokens, prefix: hash.copy().digest('hex') };
  });
}

/** The prompt cache: written at marks, and read from at most 20 blocks before a mark. */
export class PromptCache {
  #entries = new Set();

  usageOf(model, prompt) {
    const marked = prompt.flatMap(({ mark }, index) => (mark ? [index] : []));
    const inReach = marked.flatMap((index) => prompt.slice(Math.max(0, index - 20), index + 1));
    const hits = inReach.filter(
      ({ block, prefix }) => !isThinking(block) && this.#entries.has(model + prefix),
    );
    const read = Math.max(0, ...hits.map(({ tokens }) => tokens));
    const cached = prompt[marked.at(-1)]?.tokens ?? 0;
    for (const index of marked) this.#entries.add(model + prompt[index].prefix);
    return {
      input_tokens: prompt.at(-1).tokens - cached,
      cache_creation_input_tokens: cached - read,
      cache_read_input_tokens: read,
    };
  }
}
