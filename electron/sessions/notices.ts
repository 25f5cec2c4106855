// What has changed since the prefix was written is appended as a notice, so that the prefix never changes.
import { hash } from 'node:crypto';
import { MODES } from '#shared/permissions';
import type { Conversation } from '../context/conversation';
import { describeMemory } from '../memory/working-memory';
import { MODE_NOTICES } from '../prompt/prompts';
import { unlessAborted } from '../support/abort';
import type { WorkspaceState } from '../workspace/workspace';
import type { SessionServices } from './services';
import type { SessionLog } from './session-log';

/** Only the files seen last are watched, since this runs before every request. */
const WATCHED_FILES = 50;

interface Fact {
  key: string;
  text: string;
}

function modeFacts({ window }: Conversation, { permissions: { mode } }: SessionServices): Fact[] {
  const lastTold = Math.max(...MODES.map((each) => window.noticeSeq(`mode:${each}`)));
  const isKnown = lastTold > 0 && window.noticeSeq(`mode:${mode}`) === lastTold;
  return isKnown ? [] : [{ key: `mode:${mode}`, text: MODE_NOTICES[mode] }];
}

function memoryFacts(conversation: Conversation): Fact[] {
  const { memoryEditedSeq, window } = conversation;
  // A handover already holds the memory as it was when the window opened.
  const isInHandover = window.opening?.handover && window.opening.seq > memoryEditedSeq;
  if (memoryEditedSeq === 0 || isInHandover) return [];
  return [
    {
      key: `memory:${memoryEditedSeq}`,
      text: `The user edited your working memory.\n${describeMemory(conversation)}`,
    },
  ];
}

function fileFacts({ fileHashes }: Conversation, { workspace }: SessionServices): Fact[] {
  return [...fileHashes].slice(-WATCHED_FILES).flatMap(([path, seenHash]) => {
    if (workspace.hashOf(path) === seenHash) return [];
    const text = `${path} has been changed or removed, by the user or a command, since you last saw it.`;
    return [{ key: `stale:${path}:${seenHash}`, text }];
  });
}

function instructionFacts({ justTouched }: Conversation, { workspace }: SessionServices): Fact[] {
  return [...justTouched]
    .filter((path) => workspace.hashOf(path) !== undefined)
    .flatMap((path) => workspace.nestedInstructions(path))
    .map(({ path, text }) => ({
      key: `instructions:${path}`,
      text: `The project's instructions for the files under ${path}'s folder:\n${text}`,
    }));
}

/** A topic is told again whenever it differs from what was told of it last. */
function offerFacts({ window }: Conversation, offers: Record<string, string>): Fact[] {
  return Object.entries(offers).flatMap(([topic, text]) => {
    const key = `${topic}:${hash('sha1', text)}`;
    const lastTold = window.noticeSeq(topic);
    if (lastTold === 0 ? !text : window.noticeSeq(key) === lastTold) return [];
    return [
      { key, text: text || `There are no ${topic} any more.` },
      { key: topic, text: '' },
    ];
  });
}

async function repositoryNews(log: SessionLog, { workspace }: SessionServices): Promise<string | undefined> {
  const known = log.conversation.workspaceState as WorkspaceState;
  const { text, state } = await workspace.changesSince(known);
  if (text) log.record({ type: 'workspace_seen', state });
  return text;
}

export async function addNotices(
  log: SessionLog,
  services: SessionServices,
  signal: AbortSignal,
): Promise<void> {
  const offers = services.offers ? await unlessAborted(services.offers(), signal) : {};
  const news = await repositoryNews(log, services);
  const { conversation } = log;
  const untold = [memoryFacts, fileFacts, instructionFacts]
    .flatMap((factsOf) => factsOf(conversation, services))
    .filter(({ key }) => conversation.window.noticeSeq(key) === 0);
  const facts = new Map(
    [...modeFacts(conversation, services), ...untold, ...offerFacts(conversation, offers)].map(
      ({ key, text }) => [key, text],
    ),
  );
  const text = [news, ...facts.values()].filter(Boolean).join('\n');
  if (text) log.record({ type: 'notice', text, keys: [...facts.keys()] });
}
