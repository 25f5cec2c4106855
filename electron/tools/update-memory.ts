import { z } from 'zod';
import type { Memories } from '../memory/working-memory';
import { defineTool, type Tool } from './tool';

/** The memory is carried whole into every new window, so it has to stay small. */
const MAX_MEMORY_CHARS = 12_000;

const input = z.strictObject({
  task: z.string().optional(),
  plan: z.array(z.strictObject({ text: z.string(), done: z.boolean() })).optional(),
  notes: z.array(z.string()).optional(),
});

export function updateMemoryTool(memories: Memories): Tool<z.infer<typeof input>> {
  return defineTool({
    name: 'update_memory',
    description:
      'Updates your working memory, which the user sees and which survives summaries. ' +
      '`task` and `plan` replace what is there; `notes` are added.',
    input,
    prepare: (changes, { sessionId }) => ({
      access: [],
      async run() {
        const { task, plan, notes } = memories.memoryOf(sessionId).memory;
        const memory = {
          task: changes.task ?? task,
          plan: changes.plan ?? plan,
          notes: [...new Set([...notes, ...(changes.notes ?? [])])],
        };
        if (JSON.stringify(memory).length > MAX_MEMORY_CHARS) {
          throw new Error(
            `The working memory would pass ${MAX_MEMORY_CHARS} characters, so it is unchanged. ` +
              'Shorten the plan, or write long notes to a file.',
          );
        }
        memories.remember(sessionId, memory);
        const done = memory.plan.filter((item) => item.done).length;
        return { text: `Saved. Plan: ${done} of ${memory.plan.length} done. Notes: ${memory.notes.length}.` };
      },
    }),
  });
}
