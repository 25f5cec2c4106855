import { z } from 'zod';

export const ANTHROPIC = 'anthropic';

export const providerSchema = z.object({
  id: z.string().regex(/^[a-z][a-z0-9-]*$/, 'The name must begin with a letter from A to Z.'),
  name: z.string().min(1),
  /** `messages` is Anthropic's Messages API, and `openai` is Chat Completions. */
  protocol: z.enum(['messages', 'openai']),
  baseUrl: z.url({ protocol: /^https?$/, error: 'The address must begin with http:// or https://.' }),
});
export type Provider = z.infer<typeof providerSchema>;

export interface Preset extends Provider {
  /** Runs models on the user's own hardware, so it needs no key and charges nothing. */
  isLocal?: boolean;
  /** Where to try the key, for a server that lists its models to anybody. */
  keyCheckPath?: string;
  hint: string;
}

const local = (id: string, name: string, port: number, hint: string): Preset => ({
  id,
  name,
  protocol: 'messages',
  baseUrl: `http://localhost:${port}`,
  isLocal: true,
  hint,
});

export const PRESETS: Preset[] = [
  {
    id: ANTHROPIC,
    name: 'Anthropic',
    protocol: 'messages',
    baseUrl: 'https://api.anthropic.com',
    hint: 'Create a key at platform.claude.com.',
  },
  local('ollama', 'Ollama', 11434, 'Set OLLAMA_CONTEXT_LENGTH to 32768 or more: it cuts longer prompts.'),
  local('lmstudio', 'LM Studio', 1234, 'Start its server, and load a model with a context of 32768 or more.'),
  local('llamacpp', 'llama.cpp', 8080, 'Start llama-server with --jinja, which tools need.'),
  local('vllm', 'vLLM', 8000, 'Start it with --enable-auto-tool-choice and a tool call parser.'),
  {
    id: 'openrouter',
    name: 'OpenRouter',
    protocol: 'messages',
    baseUrl: 'https://openrouter.ai/api',
    keyCheckPath: '/v1/key',
    hint: 'Create a key at openrouter.ai.',
  },
  {
    id: 'zai',
    name: 'Z.ai GLM',
    protocol: 'messages',
    baseUrl: 'https://api.z.ai/api/anthropic',
    hint: 'Create a key at z.ai.',
  },
  {
    id: 'openai',
    name: 'OpenAI',
    protocol: 'openai',
    baseUrl: 'https://api.openai.com/v1',
    hint: 'Create a key at platform.openai.com.',
  },
];

export const presetOf = (provider: string): Preset | undefined => PRESETS.find(({ id }) => id === provider);

/** The environment variable that overrides a preset's stored key or address. */
export function variableOf(provider: string, what: 'API_KEY' | 'BASE_URL'): string {
  return `${provider.toUpperCase()}_${what}`;
}

/** A model is named `provider:id`, except that Anthropic's go by their id alone. */
export function modelName(provider: string, id: string): string {
  return provider === ANTHROPIC ? id : `${provider}:${id}`;
}

/** An id may hold colons of its own, so only a known provider counts as a prefix. */
export function splitModelName(model: string, added: Provider[]): { provider: string; id: string } {
  const provider = [...added, ...PRESETS].find(({ id }) => model.startsWith(`${id}:`))?.id;
  return provider ? { provider, id: model.slice(provider.length + 1) } : { provider: ANTHROPIC, id: model };
}

export interface ProviderStatus extends Provider {
  keySource: 'environment' | 'stored' | 'none';
  isAddressFromEnvironment: boolean;
}

export interface ConnectionCheck {
  ok: boolean;
  /** What works, or the cause and the way on. */
  text: string;
}
