import type Anthropic from '@anthropic-ai/sdk';
import { isClaude } from './catalog';
import type { PromptPart } from './model';
import { pictureOrText, type Pictures } from './pictures';
import type { Call } from './protocol';

type Block = Anthropic.ContentBlockParam;
type PictureBlock = Anthropic.ImageBlockParam | Anthropic.TextBlockParam;

/** A lone surrogate, as left by cutting text in the middle of an emoji, makes the service reject the request. */
const textBlock = (text: string): Anthropic.TextBlockParam => ({ type: 'text', text: text.toWellFormed() });

function toBlock(part: PromptPart, pictureBlock: (id: string) => PictureBlock): Block {
  switch (part.type) {
    case 'text':
      return textBlock(part.text);
    case 'picture':
      return pictureBlock(part.id);
    case 'thinking':
      return { type: 'thinking', thinking: part.thinking, signature: part.signature };
    case 'redacted_thinking':
      return part;
    case 'tool_call':
      return { type: 'tool_use', id: part.id, name: part.name, input: part.input };
    case 'tool_result': {
      const text = textBlock(part.text.trim() ? part.text : '(no output)');
      const result = { type: 'tool_result', tool_use_id: part.callId } as const;
      // The service takes nothing but text in a failed result.
      if (part.isError) return { ...result, content: [text], is_error: true };
      return { ...result, content: [text, ...part.pictures.map(pictureBlock)] };
    }
  }
}

/** Thinking is signed by the server that made it, and any other would reject it. */
function isReadableBy(origin: string | undefined, part: PromptPart): boolean {
  if (part.type === 'redacted_thinking') return origin === undefined;
  return part.type !== 'thinking' || part.origin === origin;
}

/** Makes bodies for the Messages API: in full for Claude, and with only what every server takes for the rest. */
export class MessagesEncoder {
  readonly #pictures: Pictures;
  /** Each request repeats the one before, so a part is encoded, and its picture read, only once. */
  readonly #blocks = { seen: new WeakMap<PromptPart, Block>(), unseen: new WeakMap<PromptPart, Block>() };

  constructor(pictures: Pictures) {
    this.#pictures = pictures;
  }

  encode({ id, info, request }: Call): Anthropic.MessageCreateParamsStreaming {
    const origin = isClaude(id) ? undefined : request.model;
    const messages = request.messages.map(({ role, parts }) => ({
      role,
      content: parts
        .filter((part) => isReadableBy(origin, part))
        .map((part) => this.#block(part, info.vision)),
    }));
    const tools = request.tools.map(({ name, description, inputSchema }) => ({
      name,
      description,
      input_schema: { ...inputSchema, type: 'object' as const },
    }));
    const plain = {
      model: id,
      max_tokens: info.outputTokens,
      stream: true as const,
      ...(tools.length > 0 && { tools }),
      messages,
    };
    if (origin) return { ...plain, system: request.system.join('\n\n').toWellFormed() };

    const cache_control = { type: 'ephemeral', ttl: request.cacheFor } as const;
    // Two of the four marks go on the system blocks. The others go on the end of this request, and on the
    // end of the one before, since the service looks back only 20 blocks from a mark.
    for (const marked of [messages.at(-3), messages.at(-1)]) {
      const last = marked?.content.pop();
      if (last) marked?.content.push({ ...last, cache_control } as Block);
    }
    const effort = info.efforts.includes(request.effort) ? request.effort : info.efforts.at(-1);
    return {
      ...plain,
      system: request.system.map((text) => ({ ...textBlock(text), cache_control })),
      // Without `summarized`, thinking and the narration between calls arrive empty.
      ...(info.thinks && { thinking: { type: 'adaptive', display: 'summarized' } }),
      ...(effort && { output_config: { effort } }),
    };
  }

  #block(part: PromptPart, vision: boolean): Block {
    const blocks = this.#blocks[vision ? 'seen' : 'unseen'];
    const block = blocks.get(part) ?? toBlock(part, (id) => this.#pictureBlock(id, vision));
    blocks.set(part, block);
    return block;
  }

  #pictureBlock(id: string, vision: boolean): PictureBlock {
    const picture = pictureOrText(id, this.#pictures, vision);
    if (typeof picture === 'string') return textBlock(picture);
    return { type: 'image', source: { type: 'base64', media_type: picture.type, data: picture.base64 } };
  }
}
