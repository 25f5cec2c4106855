import type { SessionEvent } from '#shared/events';
import { flatten, summaryTokens } from '../context/compaction';
import { tokensOfParts, tokensOfText } from '../context/tokens';
import { ModelFailure, type ModelRequest, type PromptMessage } from '../model/model';
import { summaryRequest } from '../prompt/prompts';
import type { Requester } from './requester';

/** The turn can go on without a summary, so it does not wait long for one. */
const MAX_ATTEMPTS = 3;
const FLATTENED_SHARE = 0.5;
const SUMMARISER =
  'You summarise the work of a coding agent, from a transcript whose long parts are cut short.';

interface Job {
  /** The session's own request, whose prefix the summary shares so that it is read from the cache. */
  request: ModelRequest;
  older: PromptMessage[];
  windowTokens: number;
  /** False when the service has just said that the prompt is too long. */
  mayFit: boolean;
  requester: Requester;
  record: (event: SessionEvent) => void;
}

async function attempt({ requester, record }: Job, request: ModelRequest): Promise<string | undefined> {
  try {
    const { parts, stop, spend } = await requester.ask({ ...request, purpose: 'summary' }, MAX_ATTEMPTS);
    record({ type: 'spent', spend });
    const text = parts.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n');
    return (stop === 'end_turn' && text) || undefined;
  } catch (failure) {
    if (failure instanceof ModelFailure && failure.kind !== 'account') return undefined;
    throw failure;
  }
}

/** A summary of the older messages, or undefined when the model gives none. */
export async function summarise(job: Job): Promise<string | undefined> {
  const { request, older, windowTokens } = job;
  const ask = summaryRequest(summaryTokens(windowTokens));
  const inPlace: PromptMessage[] = [...older, { role: 'user', parts: [{ type: 'text', text: ask }] }];
  const tokens =
    tokensOfText(JSON.stringify([request.system, request.tools])) +
    tokensOfParts(inPlace.flatMap(({ parts }) => parts));
  const summary =
    job.mayFit && tokens < windowTokens && (await attempt(job, { ...request, messages: inPlace }));
  if (summary) return summary;

  const transcript = flatten(older, windowTokens * FLATTENED_SHARE);
  const text = `<transcript>\n${transcript}\n</transcript>\n\n${ask}`;
  return attempt(job, {
    ...request,
    system: [SUMMARISER],
    tools: [],
    messages: [{ role: 'user', parts: [{ type: 'text', text }] }],
    cacheFor: '5m',
  });
}
