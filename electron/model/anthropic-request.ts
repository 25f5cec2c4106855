import type Anthropic from '@anthropic-ai/sdk';
import type { ModelInfo } from '#shared/models';
import type { PictureStore } from '../storage/picture-store';
import type { ModelRequest, PromptPart } from './model';

type Block = Anthropic.ContentBlockParam;
type Pictures = Pick<PictureStore, 'load'>;

/** A lone surrogate, as left by cutting text in the middle of an emoji, makes the service reject the request. */
const textBlock = (text: string): Anthropic.TextBlockParam => ({ type: 'text', text: text.toWellFormed() });

function pictureBlock(id: string, pictures: Pictures): Anthropic.ImageBlockParam | Anthropic.TextBlockParam {
  const picture = pictures.load(id);
  if (!picture) return textBlock('[This picture is no longer stored.]');
  const data = Buffer.from(picture.bytes).toString('base64');
  return { type: 'image', source: { type: 'base64', media_type: picture.type, data } };
}

function toBlock(part: PromptPart, pictures: Pictures): Block {
  switch (part.type) {
    case 'text':
      return textBlock(part.text);
    case 'picture':
      return pictureBlock(part.id, pictures);
    case 'thinking':
    case 'redacted_thinking':
      return part;
    case 'tool_call':
      return { type: 'tool_use', id: part.id, name: part.name, input: part.input };
    case 'tool_result': {
      const text = textBlock(part.text.trim() ? part.text : '(no output)');
      const result = { type: 'tool_result', tool_use_id: part.callId } as const;
      // The service takes nothing but text in a failed result.
      if (part.isError) return { ...result, content: [text], is_error: true };
      return { ...result, content: [text, ...part.pictures.map((id) => pictureBlock(id, pictures))] };
    }
  }
}

/** Turns Relevo's requests into bodies for the Messages API. */
export class RequestEncoder {
  readonly #pictures: Pictures;
  /** Each request repeats the one before, so a part is encoded, and its picture read, only once. */
  readonly #blocks = new WeakMap<PromptPart, Block>();

  constructor(pictures: Pictures) {
    this.#pictures = pictures;
  }

  encode(request: ModelRequest, model: ModelInfo): Anthropic.MessageCreateParamsStreaming {
    const cache_control = { type: 'ephemeral', ttl: request.cacheFor } as const;
    // Two of the four marks go on the system blocks. The others go on the end of this request, and on the
    // end of the one before, since the service looks back only 20 blocks from a mark.
    const markedMessages = [request.messages.length - 3, request.messages.length - 1];
    const messages = request.messages.map(({ role, parts }, index) => {
      const content = parts.map((part) => this.#block(part));
      const last = markedMessages.includes(index) && content.pop();
      if (last) content.push({ ...last, cache_control } as Block);
      return { role, content };
    });
    const effort = model.efforts.includes(request.effort) ? request.effort : model.efforts.at(-1);

    return {
      model: request.model,
      max_tokens: model.outputTokens,
      stream: true,
      system: request.system.map((text) => ({ ...textBlock(text), cache_control })),
      ...(request.tools.length > 0 && {
        tools: request.tools.map(({ name, description, inputSchema }) => ({
          name,
          description,
          input_schema: { ...inputSchema, type: 'object' },
        })),
      }),
      // Without `summarized`, thinking and the narration between calls arrive empty.
      ...(model.thinks && { thinking: { type: 'adaptive', display: 'summarized' } }),
      ...(effort && { output_config: { effort } }),
      messages,
    };
  }

  #block(part: PromptPart): Block {
    const block = this.#blocks.get(part) ?? toBlock(part, this.#pictures);
    this.#blocks.set(part, block);
    return block;
  }
}
