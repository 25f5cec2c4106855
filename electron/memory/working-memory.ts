import type { WorkingMemory } from '#shared/events';

const MAX_FILES_NAMED = 40;

export const EMPTY_MEMORY: WorkingMemory = { task: '', plan: [], notes: [] };

/** The working memory as a model reads it. `filesTouched` is oldest first. */
export function describeMemory({ task, plan, notes }: WorkingMemory, filesTouched: string[] = []): string {
  const sections = [
    task && `Task: ${task}`,
    plan.length > 0 && `Plan:\n${plan.map(({ text, done }) => `- [${done ? 'x' : ' '}] ${text}`).join('\n')}`,
    notes.length > 0 && `Notes:\n${notes.map((note) => `- ${note}`).join('\n')}`,
    filesTouched.length > 0 && `Files changed: ${filesTouched.slice(-MAX_FILES_NAMED).join(', ')}`,
  ];
  return `<working_memory>\n${sections.filter(Boolean).join('\n') || '(empty)'}\n</working_memory>`;
}
