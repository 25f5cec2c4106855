// Bodies for Chat Completions, with only the fields that every server of that kind takes.
import { hash } from 'node:crypto';
import type OpenAI from 'openai';
import type { PromptPart } from './model';
import { pictureOrText, type Pictures } from './pictures';
import type { Call } from './protocol';

type Message = OpenAI.ChatCompletionMessageParam;
type Content = OpenAI.ChatCompletionContentPartText | OpenAI.ChatCompletionContentPartImage;

/** Some servers take nothing but nine letters and digits. */
function callId(id: string): string {
  return hash('sha256', id, 'base64').replaceAll(/\W/g, '').slice(0, 9);
}

const textContent = (text: string): Content => ({ type: 'text', text: text.toWellFormed() });

function textIn(parts: (PromptPart | Content)[]): string {
  return parts
    .flatMap((part) => (part.type === 'text' ? [part.text] : []))
    .join('\n\n')
    .toWellFormed();
}

function assistantMessage(parts: PromptPart[], model: string): Message {
  const calls = parts
    .filter((part) => part.type === 'tool_call')
    .map(({ id, name, input }) => ({
      id: callId(id),
      type: 'function' as const,
      function: { name, arguments: JSON.stringify(input) },
    }));
  // A reasoning model needs its own reasoning back with its calls, in the field that it came in.
  const own = parts.filter((part) => part.type === 'thinking').find(({ origin }) => origin === model);
  return {
    role: 'assistant',
    content: textIn(parts),
    ...(calls.length > 0 && { tool_calls: calls, ...(own && { [own.signature]: own.thinking }) }),
  };
}

function userMessages(parts: PromptPart[], pictureContent: (id: string) => Content): Message[] {
  const results = parts
    .filter((part) => part.type === 'tool_result')
    .map(({ callId: id, text, isError }): Message => ({
      role: 'tool',
      tool_call_id: callId(id),
      content: `${isError ? 'Error: ' : ''}${text.trim() ? text.toWellFormed() : '(no output)'}`,
    }));
  // A tool message holds only text, so its pictures follow in a message of the user's.
  const rest = parts.flatMap((part): Content[] => {
    if (part.type === 'text') return [textContent(part.text)];
    if (part.type === 'picture') return [pictureContent(part.id)];
    if (part.type !== 'tool_result' || part.pictures.length === 0) return [];
    return [
      textContent(`From the result of call ${callId(part.callId)}:`),
      ...part.pictures.map(pictureContent),
    ];
  });
  if (rest.length === 0) return results;
  return [
    ...results,
    { role: 'user', content: rest.every(({ type }) => type === 'text') ? textIn(rest) : rest },
  ];
}

export function encodeChat(
  { id, info, request }: Call,
  pictures: Pictures,
): OpenAI.ChatCompletionCreateParamsStreaming {
  function pictureContent(pictureId: string): Content {
    const picture = pictureOrText(pictureId, pictures, info.vision);
    if (typeof picture === 'string') return textContent(picture);
    return { type: 'image_url', image_url: { url: `data:${picture.type};base64,${picture.base64}` } };
  }
  const tools = request.tools.map(({ name, description, inputSchema }) => ({
    type: 'function' as const,
    function: { name, description, parameters: { ...inputSchema, type: 'object' } },
  }));
  const messages = request.messages.flatMap(({ role, parts }) =>
    role === 'assistant' ? [assistantMessage(parts, request.model)] : userMessages(parts, pictureContent),
  );
  // No output limit is sent: servers disagree on its name, and each has a default.
  return {
    model: id,
    stream: true,
    stream_options: { include_usage: true },
    ...(tools.length > 0 && { tools }),
    messages: [{ role: 'system', content: request.system.join('\n\n').toWellFormed() }, ...messages],
  };
}
