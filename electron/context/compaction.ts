// What a compaction keeps, and what it hands to the next window.
import { describeMemory } from '../memory/working-memory';
import type { PromptMessage } from '../model/model';
import { clip } from './clip';
import type { ContextWindow, WindowMessage } from './context-window';
import type { Conversation } from './conversation';
import { BYTES_PER_TOKEN, picturesIn, textOfPart, tokensOfParts } from './tokens';

const FULL_AT_SHARE = 0.8;
const RECENT_TURNS_SHARE = 0.2;
const USER_WORDS_SHARE = 0.2;
const SUMMARY_SHARE = 0.12;
/** The service takes at most 100 pictures a request on some models. */
const MAX_PICTURES = 80;
const MAX_KEPT_PICTURES = 20;
const MIN_CARRIED_CHARS = 400;
const FLATTENED_PART_CHARS = 1500;

export function isNearlyFull(window: ContextWindow, windowTokens: number): boolean {
  return window.tokens > windowTokens * FULL_AT_SHARE || window.pictures > MAX_PICTURES;
}

/**
 * Splits the messages into those to summarise and those to keep in full. The kept ones begin with a
 * reply, so that no call is parted from its result and the older part is exactly an earlier request.
 */
export function splitForCompaction(
  messages: WindowMessage[],
  windowTokens: number,
): { older: WindowMessage[]; recent: WindowMessage[] } {
  const totalTokens = tokensOfParts(messages.flatMap(({ parts }) => parts));
  const allowance = Math.min(windowTokens * RECENT_TURNS_SHARE, totalTokens / 2);
  const firstReply = messages.findIndex(({ role }) => role === 'assistant');
  let cut = messages.length;
  let [tokens, pictures] = [0, 0];
  for (const [index, { role, parts }] of [...messages.entries()].reverse()) {
    tokens += tokensOfParts(parts);
    pictures += parts.reduce((sum, part) => sum + picturesIn(part), 0);
    // The model has not read the latest results yet, so they stay even when they are large.
    const [room, pictureRoom] =
      cut === messages.length ? [windowTokens / 2, MAX_PICTURES] : [allowance, MAX_KEPT_PICTURES];
    if (index <= firstReply || tokens > room || pictures > pictureRoom) break;
    if (role === 'assistant') cut = index;
  }
  return { older: messages.slice(0, cut), recent: messages.slice(cut) };
}

/** The messages as one short text, for when they cannot be sent as they are. */
export function flatten(messages: PromptMessage[], maxTokens: number): string {
  const lines = messages.flatMap(({ role, parts }, index) =>
    parts.flatMap((part) => {
      const text = part.type === 'thinking' ? '' : textOfPart(part);
      // The first message is the task, or the last handover: it is worth its length.
      const shown = index === 0 ? text : clip(text, FLATTENED_PART_CHARS);
      return text ? [`[${part.type === 'text' ? role : part.type}] ${shown}`] : [];
    }),
  );
  return clip(lines.join('\n'), maxTokens * BYTES_PER_TOKEN);
}

export function summaryTokens(windowTokens: number): number {
  return Math.floor(windowTokens * SUMMARY_SHARE);
}

/** The longest that each text may be for all to fit in `totalChars`, so that only the longest are cut. */
function fairLength(texts: string[], totalChars: number): number {
  const lengths = texts.map(({ length }) => length).sort((a, b) => a - b);
  let left = totalChars;
  for (const [index, length] of lengths.entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return share;
    left -= length;
  }
  return Infinity;
}

function carriedRequests(requests: Conversation['requests'], windowTokens: number): string[] {
  const totalChars = windowTokens * USER_WORDS_SHARE * BYTES_PER_TOKEN;
  const textsOf = (list: typeof requests): string[] => list.map(({ text }) => text);
  // In a very long session the oldest requests after the first give way, before any is cut to a scrap.
  const carried = [...requests];
  while (carried.length > 2 && fairLength(textsOf(carried), totalChars) < MIN_CARRIED_CHARS)
    carried.splice(1, 1);
  const maxChars = fairLength(textsOf(carried), totalChars);
  return carried.map(({ author, text }) => `<message from="${author}">\n${clip(text, maxChars)}\n</message>`);
}

interface HandoverParts {
  summary: string;
  keepFromSeq: number;
  windowTokens: number;
  /** Where the whole transcript so far has been saved. */
  transcriptFile: string;
}

export function handoverText(conversation: Conversation, parts: HandoverParts): string {
  const requests = conversation.requests.filter(({ seq, text }) => seq < parts.keepFromSeq && text.trim());
  return [
    '<relevo>\nThe earlier part of this conversation has been replaced by what follows. Carry on from it, ' +
      `and do not redo finished work. The whole transcript is in ${parts.transcriptFile}, for search and read_file.\n</relevo>`,
    'What you were asked, in the original words and oldest first. Constraints still hold; the summary says which requests are done.',
    ...carriedRequests(requests, parts.windowTokens),
    `<summary>\n${clip(parts.summary, summaryTokens(parts.windowTokens) * BYTES_PER_TOKEN)}\n</summary>`,
    describeMemory(conversation),
  ].join('\n\n');
}
