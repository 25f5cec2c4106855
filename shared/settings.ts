import { z } from 'zod';
import { ZOOM_PERCENTS } from './app-actions';
import { EDITORS } from './editors';
import { effortSchema, modelFactsSchema } from './models';
import { providerSchema } from './providers';

export const MIN_CONTEXT_WINDOW_TOKENS = 16_000;
/** In place of a model's name: the one that suits the agent's. */
export const AUTOMATIC = 'auto';
const CHEAP_CLAUDE = 'claude-haiku-5-5';

export const settingsSchema = z.object({
  /** Those that the user has set up. A preset works without being here. */
  providers: z.array(providerSchema).default([]),
  model: z.string().min(1).default('claude-opus-5-6'),
  subagentModel: z.string().min(1).default(AUTOMATIC),
  reviewerModel: z.string().min(1).default(AUTOMATIC),
  modelFacts: z.record(z.string(), modelFactsSchema).default({}),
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

export const MODEL_SETTINGS = { agent: 'model', subagent: 'subagentModel', review: 'reviewerModel' } as const;
export type ModelRole = keyof typeof MODEL_SETTINGS;

/** Left automatic, a helper stays with the agent's provider, so that code never goes where the user did not send it. */
export function modelFor(role: ModelRole, settings: Settings): string {
  const chosen = settings[MODEL_SETTINGS[role]];
  if (chosen !== AUTOMATIC) return chosen;
  return role === 'subagent' && settings.model.startsWith('claude-') ? CHEAP_CLAUDE : settings.model;
}

export const NO_MODEL = 'The provider of this session’s model has been removed. Choose a model for it.';

/** Each once, the agent's first. */
export function modelsInUse(settings: Settings): string[] {
  const roles: ModelRole[] = settings.review ? ['agent', 'subagent', 'review'] : ['agent', 'subagent'];
  return [...new Set(roles.map((role) => modelFor(role, settings)))];
}
