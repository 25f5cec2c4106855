import type { SessionEvent, UserMessage } from '#shared/events';
import { mapStringsIn } from '#shared/map-strings';
import type { Redact } from '../support/redact';

export function redactMessage({ author, text, attachments }: UserMessage, redact: Redact): UserMessage {
  return {
    author,
    text: redact(text),
    attachments: attachments.map((each) => ({
      ...each,
      label: redact(each.label),
      text: each.text && redact(each.text),
    })),
  };
}

/**
 * An event as it may be stored, shown and sent. The gate has redacted a result's text, since it knows where that came
 * from. A reply stays as it is, because the service refuses one that was edited.
 */
export function redactEvent(event: SessionEvent, redact: Redact): SessionEvent {
  const throughout = <Value>(value: Value): Value => mapStringsIn(value, (text) => redact(text));
  switch (event.type) {
    case 'user_message':
      return { type: event.type, ...redactMessage(event, redact) };
    case 'notice':
    case 'suite':
    case 'turn_ended':
      return { ...event, text: redact(event.text) };
    case 'window_opened':
      return { ...event, workspace: redact(event.workspace), handover: throughout(event.handover) };
    case 'tool_decided':
      return { ...event, decision: throughout(event.decision), preview: throughout(event.preview) };
    case 'tool_result':
      return { ...event, display: throughout(event.display) };
    case 'memory_changed':
      return { ...event, memory: throughout(event.memory) };
    default:
      return event;
  }
}
