import type { LoggedEvent, ToolCall } from '../events';

/** A change to the files, from one checkpoint of a session to the next. */
export interface FileStep {
  seq: number;
  at: number;
  range: { from: string; to: string };
  /** Missing for a change outside the agent's calls. */
  call?: ToolCall;
}

/** Newest first, the rewound ones included, so that every version that the session saw can be reached. */
export function fileStepsOf(log: readonly LoggedEvent[]): FileStep[] {
  const calls = new Map<string | undefined, ToolCall>();
  const steps: FileStep[] = [];
  let from: string | undefined;
  for (const event of log) {
    if (event.type === 'reply')
      for (const part of event.parts) if (part.type === 'tool_call') calls.set(part.id, part);
    if (event.type !== 'checkpoint') continue;
    const { seq, at, id: to, callId } = event;
    if (from && from !== to) steps.push({ seq, at, range: { from, to }, call: calls.get(callId) });
    from = to;
  }
  return steps.reverse();
}

/** The files as the session first found them. A rewind of the conversation does not move that. */
export function firstCheckpointOf(log: readonly LoggedEvent[]): string | undefined {
  return log.find((event) => event.type === 'checkpoint')?.id;
}
