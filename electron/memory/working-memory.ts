import type { WorkingMemory } from '#shared/events';

const MAX_FILES_NAMED = 40;

export const EMPTY_MEMORY: WorkingMemory = { task: '', plan: [], notes: [] };

/** The working memories of a project's sessions. Relevo keeps the files; the model and the user, the rest. */
export interface Memories {
  memoryOf(sessionId: string): { memory: WorkingMemory; filesWritten: ReadonlySet<string> };
  remember(sessionId: string, memory: WorkingMemory): void;
}

/** The working memory as a model reads it. */
export function describeMemory({ memory, filesWritten }: ReturnType<Memories['memoryOf']>): string {
  const { task, plan, notes } = memory;
  const filesTouched = [...filesWritten];
  const sections = [
    task && `Task: ${task}`,
    plan.length > 0 && `Plan:\n${plan.map(({ text, done }) => `- [${done ? 'x' : ' '}] ${text}`).join('\n')}`,
    notes.length > 0 && `Notes:\n${notes.map((note) => `- ${note}`).join('\n')}`,
    filesTouched.length > 0 && `Files changed: ${filesTouched.slice(-MAX_FILES_NAMED).join(', ')}`,
  ];
  return `<working_memory>\n${sections.filter(Boolean).join('\n') || '(empty)'}\n</working_memory>`;
}
