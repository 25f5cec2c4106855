import type { Range } from '#shared/ipc/changes';
import type { ConversationItem } from '#shared/session-view/view';

export interface Turn {
  key: string;
  /** The message that began it. */
  text: string;
  range: Range;
}

/** The turns that could change files, oldest first. Unless the session `isOver`, the last one runs up to the files as they are now. */
export function turnsOf(items: readonly ConversationItem[], isOver: boolean): Turn[] {
  const turns: Turn[] = [];
  for (const item of items) {
    if (!('checkpoint' in item) || !item.checkpoint) continue;
    const { key, checkpoint } = item;
    const current = turns.at(-1);
    if (item.kind === 'message')
      turns.push({ key, text: item.text, range: { from: checkpoint, to: checkpoint } });
    else if (current) current.range.to = checkpoint;
  }
  if (!isOver) delete turns.at(-1)?.range.to;
  return turns;
}
