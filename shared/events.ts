// What happens in a session. The log of these events is the only record: the prompt, the window and
// the CLI are all derived from it. Stored events must stay readable, so add fields and never repurpose one.
import type { ShownProof } from './existing-app';
import type { Spend } from './models';
import type { Decision, Preview } from './permissions';
import type { Frame } from './steps';
import type { SuiteFinding } from './suite';

export interface ToolSpec {
  name: string;
  description: string;
  inputSchema: Record<string, unknown>;
}

/** What a provider put on a part of its reply for its own use, such as a signature. Relevo never reads or edits it. */
export interface Opaque {
  /** It is sent back only to this model, over this protocol. */
  model: string;
  protocol: string;
  fields: Record<string, unknown>;
}

export interface ToolCall {
  type: 'tool_call';
  id: string;
  name: string;
  input: Record<string, unknown>;
}

export type ReplyPart = { opaque?: Opaque } & (
  | { type: 'text'; text: string }
  /** `origin` names a model other than Claude, which alone is sent this part again. */
  | { type: 'thinking'; thinking: string; signature: string; origin?: string }
  | { type: 'redacted_thinking'; data: string }
  | ToolCall
);

/** Material sent with a message: a mentioned file, a picked element, console lines, a comment on a diff. */
export interface Attachment {
  label: string;
  text?: string;
  /** An id in the picture store. */
  picture?: string;
}

export interface UserMessage {
  /** `relevo` for what the harness says in the user's place. */
  author: 'user' | 'relevo';
  text: string;
  attachments: Attachment[];
}

/** A file's content as the model last knew it. */
export interface FileSighting {
  path: string;
  hash: string;
  how: 'read' | 'written';
  /** The first and last line that the result shows. */
  lines?: [number, number];
}

/** What the window shows for a result besides its text. The model never sees it. */
export interface ResultDisplay {
  diff?: { path: string; patch: string };
  frames?: Frame[];
  process?: number;
  proof?: ShownProof;
  /** Why a check that passed leaves its feature only partly proven. */
  unproven?: string;
  /** The error is only that the user used the page before these steps could run. */
  isOvertaken?: boolean;
}

export interface ToolResult {
  callId: string;
  text: string;
  isError: boolean;
  /** The error is only that the user stopped the turn. */
  isStopped?: boolean;
  pictures?: string[];
  files?: FileSighting[];
  display?: ResultDisplay;
}

export interface PlanItem {
  text: string;
  done: boolean;
}

export interface WorkingMemory {
  task: string;
  plan: PlanItem[];
  notes: string[];
}

export type TurnStatus = 'done' | 'failed' | 'limit' | 'interrupted';

export interface TurnOutcome {
  status: TurnStatus;
  /** The final reply, or the cause of any other ending. */
  text: string;
  /** The turn failed because of the model service or the account, and not because of its work. */
  isOutage?: boolean;
  /** The turn failed because its work made the project's tests fail. */
  brokeSuite?: boolean;
}

/** What a compaction hands from one context window to the next. */
export interface Handover {
  summary: string;
  /** The new window's first message: the user's own words, the summary and the working memory. */
  text: string;
  /** Events from this one on stay in the window in full. */
  keepFromSeq: number;
}

export type SessionEvent =
  | {
      type: 'window_opened';
      instructions: string;
      workspace: string;
      /** The sessions of a long run share one system prompt, so their workspace summary opens the first message. */
      workspaceInMessage?: boolean;
      tools: ToolSpec[];
      handover?: Handover;
    }
  | ({ type: 'user_message' } & UserMessage)
  /** A short word from the harness to the model. `keys` name facts that are told once per window. */
  | { type: 'notice'; text: string; keys?: string[] }
  /** The repository as the model last heard of it, in the workspace's own terms. */
  | { type: 'workspace_seen'; state: unknown }
  | { type: 'reply'; parts: ReplyPart[]; spend: Spend }
  | { type: 'tool_decided'; callId: string; decision: Decision; preview?: Preview }
  | ({ type: 'tool_result' } & ToolResult)
  /** A subagent or reviewer, whose conversation is a session of its own. */
  | { type: 'child_started'; callId: string; session: string }
  /** A request that left no reply in this session: a summary, a child's, or one that was discarded. */
  | { type: 'spent'; spend: Spend }
  | { type: 'memory_changed'; memory: WorkingMemory; byUser?: boolean }
  /** The user has given the session another model. The model is not told. */
  | { type: 'model_switched'; model: string }
  /** Another agent has taken in the conversation so far, in `agentSession`. A fork's copy has another `session`. */
  | { type: 'agent_prompted'; model: string; session: string; agentSession: string }
  /** For the user alone. */
  | { type: 'caveat'; text: string }
  /** The service no longer accepts the thinking blocks so far, so they are left out from here on. */
  | { type: 'thinking_dropped' }
  /** The project's files: as user message `messageSeq` found them, after call `callId`, or else outside a call. */
  | {
      type: 'checkpoint';
      id: string;
      messageSeq?: number;
      callId?: string;
      /** The files that are exactly what the call wrote. Any other change may be the user's. */
      written?: string[];
    }
  /**
   * The conversation goes on from event `toSeq`, which is the one just before when only files went back.
   * `filesBefore` is the checkpoint that undoes the change to the files, and `filesAfter` is how it left them.
   * `isUndo` marks such an undoing. `entry` is its id in the history, and `undoes` that of what it took back.
   * `fileCount` files were replaced, and those in `leftAlone` were not.
   */
  | {
      type: 'rewound';
      toSeq: number;
      filesBefore?: string;
      filesAfter?: string;
      isUndo?: boolean;
      entry?: string;
      undoes?: string;
      fileCount?: number;
      leftAlone?: string[];
    }
  /** What the project's own tests say of the turn's work. The model does not see it. */
  | ({ type: 'suite' } & SuiteFinding)
  | ({ type: 'turn_ended' } & TurnOutcome);

export type LoggedEvent = SessionEvent & { seq: number; at: number };
export type EventOf<Type extends SessionEvent['type']> = Extract<LoggedEvent, { type: Type }>;

export type Activity =
  | { kind: 'idle' }
  | { kind: 'thinking' }
  | { kind: 'tools' }
  | { kind: 'testing' }
  | { kind: 'compacting' }
  | { kind: 'retrying'; cause: string; attempt: number; atMs: number };

/** Progress that is shown and never stored. */
export type LiveEvent =
  | { type: 'activity'; activity: Activity }
  /** More of part `index` of the reply being streamed. For a tool call, `text` is its name, sent once. */
  | { type: 'delta'; index: number; kind: 'text' | 'thinking' | 'tool_call'; text: string }
  | { type: 'queue'; messages: UserMessage[] };

export interface SessionSummary {
  id: string;
  title: string;
  kind: 'chat' | 'build' | 'qa' | 'cover' | 'subagent' | 'review';
  createdAt: number;
  updatedAt: number;
  /** True when the app ended while the session was in a turn. */
  unfinished: boolean;
  /** It is in a turn now, here or in another Relevo. Only the list of sessions says so. */
  running?: boolean;
  /** Missing until one is chosen or the first turn takes the default. Empty once its provider has been removed. */
  model?: string;
}
