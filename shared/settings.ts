import { z } from 'zod';
import { EDITORS } from './editors';
import { effortSchema } from './models';

export const MIN_CONTEXT_WINDOW_TOKENS = 16_000;
export const ZOOM_PERCENTS = [70, 80, 90, 100, 110, 125, 150, 175] as const;

export const settingsSchema = z.object({
  baseUrl: z
    .url({ protocol: /^https?$/, error: 'The address must begin with http:// or https://.' })
    .default('https://api.anthropic.com'),
  model: z.string().min(1).default('claude-opus-5-6'),
  subagentModel: z.string().min(1).default('claude-haiku-5-5'),
  effort: effortSchema.default('medium'),
  contextWindowTokens: z
    .int({
      error: `The context window must be a whole number of at least ${MIN_CONTEXT_WINDOW_TOKENS} tokens.`,
    })
    .min(MIN_CONTEXT_WINDOW_TOKENS)
    .default(200_000),
  theme: z.enum(['system', 'light', 'dark']).default('system'),
  zoomPercent: z.literal(ZOOM_PERCENTS).default(100),
  editor: z.enum(EDITORS).default('auto'),
  /** Run in the shell, with FILE and LINE in its environment. */
  editorCommand: z.string().default(''),
  /** How long the pointer rests on a target before a step, when somebody is watching. */
  browserPaceMs: z.int().min(0).max(3000).default(450),
  /** Whether a second model must agree to a new check. */
  review: z.boolean().default(true),
  featuresPerSession: z.int().min(1).max(20).default(1),
});
export type Settings = z.infer<typeof settingsSchema>;
