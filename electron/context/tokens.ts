// Estimates for what the service has not counted yet. They err high, so that compaction comes early.
import type { PromptPart } from '../model/model';

export const BYTES_PER_TOKEN = 3;
const TOKENS_PER_PART = 20;
/** A 1920 by 1080 screenshot. */
const TOKENS_PER_PICTURE = 2700;

export function tokensOfText(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

export function textOfPart(part: PromptPart): string {
  switch (part.type) {
    case 'text':
    case 'tool_result':
      return part.text;
    case 'thinking':
      return part.thinking;
    case 'tool_call':
      return `${part.name} ${JSON.stringify(part.input)}`;
    case 'picture':
    case 'redacted_thinking':
      return '';
  }
}

export function picturesIn(part: PromptPart): number {
  return part.type === 'tool_result' ? part.pictures.length : Number(part.type === 'picture');
}

export function tokensOfParts(parts: PromptPart[]): number {
  return parts.reduce(
    (sum, part) =>
      sum + TOKENS_PER_PART + tokensOfText(textOfPart(part)) + picturesIn(part) * TOKENS_PER_PICTURE,
    0,
  );
}
