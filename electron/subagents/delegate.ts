import { z } from 'zod';
import { describeMemory, type Memories } from '../memory/working-memory';
import { SUBAGENT_INSTRUCTIONS } from '../prompt/prompts';
import { Semaphore } from '../support/semaphore';
import { defineTool, type Tool } from '../tools/tool';
import type { Children } from './children';

const MAX_AT_ONCE = 4;
const MAX_STEPS = 25;
/** Also keeps the default subagent model under the prompt size at which its price rises. */
const MAX_TOKENS = 100_000;

const input = z.strictObject({ task: z.string().trim().min(1) });

interface Options {
  children: Children;
  /** All that a child gets. `delegate` is not among them, which keeps the depth at one. */
  readingTools: Tool[];
  memories: Memories;
}

export function delegateTool({ children, readingTools, memories }: Options): Tool<z.infer<typeof input>> {
  const places = new Semaphore(MAX_AT_ONCE);
  return defineTool({
    name: 'delegate',
    description:
      'Has a read-only subagent answer a question about the project, in a context of its own. It sees the ' +
      'workspace summary and your working memory but not this conversation, so make `task` complete. ' +
      `Up to ${MAX_AT_ONCE} run at once.`,
    input,
    parallel: true,
    prepare: ({ task }, call) => ({
      access: [],
      preview: { kind: 'text', text: task },
      run: () =>
        places.run(async () => {
          const { status, text } = await children.run(
            {
              kind: 'subagent',
              instructions: SUBAGENT_INSTRUCTIONS,
              text: task,
              attachments: [
                {
                  label: "The agent's working memory",
                  text: describeMemory(memories.memoryOf(call.sessionId)),
                },
              ],
              tools: readingTools,
              maxSteps: MAX_STEPS,
              maxTokens: MAX_TOKENS,
            },
            call,
          );
          if (status !== 'done')
            throw new Error(`The subagent gave no answer. ${text} Narrow the task, or look yourself.`);
          return { text };
        }),
    }),
  });
}
