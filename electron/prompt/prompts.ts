import type { Mode } from '#shared/permissions';
import agent from './agent.md?raw';
import subagent from './subagent.md?raw';
import summary from './summary.md?raw';

export const AGENT_INSTRUCTIONS = agent;
export const SUBAGENT_INSTRUCTIONS = subagent;

export function summaryRequest(maxTokens: number): string {
  return summary.replace('{{words}}', String(Math.min(2000, Math.floor(maxTokens / 3))));
}

/** The mode can change at any time, so it is told in a notice and stays out of the cached prefix. */
export const MODE_NOTICES: Record<Mode, string> = {
  'read-only':
    'Mode: read-only, for planning. Edits and commands are refused. Investigate, and if a change is wanted, ' +
    'end with a concrete plan (also saved with update_memory), which the user can accept into another mode.',
  ask: "Mode: ask. Edits, commands and browser actions need the user's approval, unless a rule allows them.",
  edits:
    "Mode: edits. You may edit files and use the browser on localhost. Commands need the user's approval or a rule.",
  auto: 'Mode: auto. You may edit files, run commands and use the browser on localhost without asking.',
};
