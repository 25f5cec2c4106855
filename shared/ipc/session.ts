import { z } from 'zod';
import type { Activity, LiveEvent, LoggedEvent, SessionSummary, UserMessage } from '../events';
import { answerSchema, type Replacement } from '../history';
import { checkout } from './checkouts';
import { command, project } from './command';

const session = z.string();

export interface SessionSnapshot {
  /** The whole log, rewound parts included. */
  /** Its events as JSON, which crosses to the window many times faster than objects do. */
  log: string;
  activity: Activity;
  queue: UserMessage[];
}

export interface SessionHit {
  session: string;
  title: string;
  seq: number;
  excerpt: string;
}

/** What the next request would hold. Parts are estimates, scaled to add up to what the service counted. */
export interface ContextReport {
  windowTokens: number;
  totalTokens: number;
  parts: { name: string; tokens: number; text: string }[];
}

export const sessionCommands = {
  /** Newest first, without the sessions of subagents and reviewers. */
  'session.list': command({ project }).returns<SessionSummary[]>(),
  'session.create': command({
    project,
    inWorktree: z.boolean().optional(),
    model: z.string().min(1).optional(),
  }).returns<SessionSummary>(),
  'session.load': command({ project, session }).returns<SessionSnapshot>(),
  'session.rename': command({ project, session, title: z.string().trim().min(1).max(200) }),
  'session.switchModel': command({ project, session, model: z.string().min(1) }),
  'session.delete': command({ project, session }),
  /** Starts a turn or, during one, answers the question that waits, or else queues the message for the next step.
   * `@path` mentions attach files. */
  'session.send': command({
    project,
    session,
    text: z.string(),
    attachments: z.array(
      z.object({ label: z.string(), text: z.string().optional(), picture: z.string().optional() }),
    ),
  }),
  /** Takes the queued messages back, so that the user can edit them. */
  'session.unqueue': command({ project, session }).returns<UserMessage[]>(),
  /** Ends the turn, and gives back the messages that were still queued. */
  'session.stop': command({ project, session }).returns<UserMessage[]>(),
  /** Goes on after a failure, a stop or a crash, with no new message. During a countdown, retries at once. */
  'session.continue': command({ project, session }),
  'session.compact': command({ project, session }),
  'session.setMemory': command({
    project,
    session,
    memory: z.object({
      task: z.string(),
      plan: z.array(z.object({ text: z.string(), done: z.boolean() })),
      notes: z.array(z.string()),
    }),
  }),
  'session.context': command({ project, session }).returns<ContextReport>(),
  'session.search': command({ project, query: z.string() }).returns<SessionHit[]>(),
  /** Asks where to save the transcript as Markdown. Gives the path, unless the user cancels. */
  'session.export': command({ project, session }).returns<string | undefined>(),
  /** Goes back to just before the user's message `seq`. */
  'session.rewind': command({
    project,
    session,
    seq: z.int(),
    files: z.boolean(),
    conversation: z.boolean(),
    answer: answerSchema.optional(),
  }).returns<Replacement>(),
  /** A new session that holds the conversation before the user's message `seq`. */
  'session.fork': command({ project, session, seq: z.int() }).returns<SessionSummary>(),
  /** Project files for `@` completion, best match first. */
  'session.findFiles': command({ project, checkout, query: z.string() }).returns<string[]>(),
};

export interface SessionPushes {
  'session.listChanged': { project: string };
  /** Events of any session of an open project, children included, in order and batched per frame. */
  'session.events': { project: string; session: string; events: (LoggedEvent | LiveEvent)[] };
}
