import type { LoggedEvent, ReplyPart } from '#shared/events';

/** A fence longer than any run of backticks in the text, so that the text cannot close it. */
function fenced(text: string, language = ''): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

function replyPart(part: ReplyPart): string[] {
  if (part.type === 'text') return [part.text];
  if (part.type !== 'tool_call') return [];
  return [`**${part.name}**`, fenced(JSON.stringify(part.input, null, 2), 'json')];
}

function paragraphsOf(event: LoggedEvent): string[] {
  switch (event.type) {
    case 'user_message':
      return [
        event.author === 'user' ? '## User' : '## Relevo',
        event.text,
        ...event.attachments.flatMap(({ label, text }) => [
          `Attached: ${label}`,
          ...(text ? [fenced(text)] : []),
        ]),
        '## Agent',
      ];
    case 'reply':
      return event.parts.flatMap(replyPart);
    case 'tool_result':
      return [event.isError ? 'Error:' : 'Result:', fenced(event.text)];
    case 'notice':
      return ['Notice:', fenced(event.text)];
    case 'turn_ended':
      return event.status === 'done' ? [] : [`*Turn ended (${event.status}): ${event.text}*`];
    default:
      return [];
  }
}

export function transcriptMarkdown(title: string, events: LoggedEvent[]): string {
  return `${[`# ${title}`, ...events.flatMap(paragraphsOf)].join('\n\n')}\n`;
}
