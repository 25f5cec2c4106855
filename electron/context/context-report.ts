import type { ContextReport } from '#shared/ipc/session';
import type { PromptMessage, PromptPart } from '../model/model';
import { clip } from './clip';
import type { ContextWindow } from './context-window';
import { textOfPart, tokensOfParts, tokensOfText } from './tokens';

const SHOWN_CHARS = 60_000;

function groupOf(role: PromptMessage['role'], part: PromptPart, handoverText?: string): string {
  if (part.type === 'tool_result') return 'Tool results';
  if (part.type === 'tool_call') return 'Tool calls';
  if (role === 'assistant') return part.type === 'text' ? 'Replies' : 'Thinking';
  return part.type === 'text' && part.text === handoverText
    ? 'Summary of earlier work'
    : 'Messages and notices';
}

export function contextReport(window: ContextWindow, windowTokens: number): ContextReport {
  if (!window.opening) return { windowTokens, totalTokens: 0, parts: [] };
  const { instructions, workspace, tools, handover } = window.opening;
  const prefix = Object.entries({
    Instructions: instructions,
    Tools: tools
      .map((tool) => `${tool.name}: ${tool.description}\n${JSON.stringify(tool.inputSchema)}`)
      .join('\n\n'),
    Workspace: workspace,
  }).map(([name, text]) => ({ name, text, tokens: tokensOfText(text) }));

  const groups = Map.groupBy(
    window.messages.flatMap(({ role, parts }) => parts.map((part) => ({ role, part }))),
    ({ role, part }) => groupOf(role, part, handover?.text),
  );
  const history = [...groups].map(([name, members]) => {
    const parts = members.map(({ part }) => part);
    return { name, text: parts.map(textOfPart).join('\n\n'), tokens: tokensOfParts(parts) };
  });

  const estimates = [...prefix, ...history];
  const scale = window.tokens / estimates.reduce((sum, { tokens }) => sum + tokens, 0);
  return {
    windowTokens,
    totalTokens: window.tokens,
    parts: estimates.map(({ name, text, tokens }) => ({
      name,
      text: clip(text, SHOWN_CHARS),
      tokens: Math.round(tokens * scale),
    })),
  };
}
