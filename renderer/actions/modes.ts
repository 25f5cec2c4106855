import type { Mode } from '#shared/permissions';

export const MODE_OPTIONS: readonly { value: Mode; label: string; description: string }[] = [
  { value: 'read-only', label: 'Read-only', description: 'Reads and plans. Changes nothing.' },
  { value: 'ask', label: 'Ask', description: 'Asks before edits, commands and clicks.' },
  { value: 'edits', label: 'Edits', description: 'Edits and uses local pages. Asks before commands.' },
  { value: 'auto', label: 'Auto', description: 'Edits, uses local pages and runs commands.' },
];
