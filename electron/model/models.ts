import { errorMessage } from '#shared/error-message';
import { isLoopback } from '#shared/loopback';
import type { ModelInfo, Spend } from '#shared/models';
import { ANTHROPIC, type ConnectionCheck, modelName, presetOf, type Provider } from '#shared/providers';
import { modelsInUse } from '#shared/settings';
import type { SettingsStore } from '../storage/settings-store';
import { Emitter } from '../support/emitter';
import { CATALOG, claudeInfo, costUsd, isClaude } from './catalog';
import { failureOf } from './failure';
import { type Delta, ModelFailure, type ModelReply, type ModelRequest, type ModelService } from './model';
import { type ModelList, ModelLists, parseModelList } from './model-lists';
import type { Pictures } from './pictures';
import type { Connection, Protocol } from './protocol';
import type { Providers } from './providers';
import { ReplyDraft } from './reply-draft';

const LIST_LIMIT_MS = 10_000;
const GREETING_LIMIT_MS = 60_000;
const MAX_COMPLAINT_CHARS = 600;
/** A local server may cut a long prompt without a word. A hosted one refuses it, and Relevo then compacts. */
const ASSUMED_CONTEXT_TOKENS = { local: 32_768, hosted: 128_000 };
const ASSUMED_OUTPUT_TOKENS = 16_384;
/** Some servers want room for the longest reply, and compaction leaves a fifth of the window. */
const OUTPUT_SHARE = 0.2;
const FREE = { input: 0, output: 0, cacheRead: 0 };

/** Each library takes a moment to load, so it is loaded when first used. */
const PROTOCOLS = {
  messages: async (pictures: Pictures) => (await import('./messages-protocol')).messagesProtocol(pictures),
  openai: async (pictures: Pictures) => (await import('./openai-protocol')).openAiProtocol(pictures),
};

function rootCause(error: unknown): unknown {
  if (error instanceof AggregateError) return rootCause(error.errors.at(-1));
  return error instanceof Error && error.cause ? rootCause(error.cause) : error;
}

interface ModelsOptions {
  dataFolder: string;
  providers: Providers;
  settings: SettingsStore;
  pictures: Pictures;
}

/** Every provider's models. One attempt a call: retrying belongs to the agent, where the user can see it. */
export class Models implements ModelService {
  /** A provider has listed its models. */
  readonly listed = new Emitter();
  /** The user's word for the context size of a model that nothing else describes. */
  assumedContextTokens?: number;
  readonly #options: ModelsOptions;
  readonly #lists: ModelLists;
  readonly #protocols: Partial<Record<Provider['protocol'], Promise<Protocol>>> = {};
  readonly #answeredAt = new Set<string>();

  constructor(options: ModelsOptions) {
    this.#options = options;
    this.#lists = new ModelLists(options.dataFolder);
  }

  /** What the user entered goes before what the server listed, and that before what is built in or assumed. */
  info(model: string): ModelInfo {
    const { provider, id } = this.#options.providers.locate(model);
    const facts = {
      ...this.#lists.of(provider)?.get(id),
      ...this.#options.settings.current.modelFacts[model],
    };
    if (isClaude(id)) return { ...claudeInfo(id), ...facts, id: model };

    const isLocal = isLoopback(provider.baseUrl);
    const contextTokens =
      facts.contextTokens ??
      this.assumedContextTokens ??
      ASSUMED_CONTEXT_TOKENS[isLocal ? 'local' : 'hosted'];
    return {
      name: id,
      vision: provider.id === 'openai',
      price: isLocal && presetOf(provider.id)?.isLocal ? FREE : undefined,
      ...facts,
      id: model,
      contextTokens,
      outputTokens: Math.min(
        facts.outputTokens ?? ASSUMED_OUTPUT_TOKENS,
        Math.floor(contextTokens * OUTPUT_SHARE),
      ),
      efforts: [],
      thinks: false,
    };
  }

  /** The models to choose from, as far as they are known without asking anybody. */
  known(): ModelInfo[] {
    const { providers, settings } = this.#options;
    const listed = providers.list().flatMap((provider) => {
      const ids = [...(this.#lists.of(provider)?.keys() ?? [])];
      const isBuiltIn = provider.id === ANTHROPIC && ids.length === 0;
      return (isBuiltIn ? CATALOG.map(({ id }) => id) : ids).map((id) => modelName(provider.id, id));
    });
    return [...new Set([...listed, ...modelsInUse(settings.current)])].map((model) => this.info(model));
  }

  /** Throws a SetupError if a request could not even be made. */
  require(model: string): Connection {
    const { provider, id } = this.#options.providers.locate(model);
    return this.#options.providers.connect(provider, id);
  }

  async reply(
    request: ModelRequest,
    signal: AbortSignal,
    onDelta: (delta: Delta) => void,
  ): Promise<ModelReply> {
    const { model, purpose, cacheFor } = request;
    const connection = this.require(model);
    const { id } = this.#options.providers.locate(model);
    const info = this.info(model);
    const protocol = await this.#protocolOf(connection);
    const draft = new ReplyDraft(
      onDelta,
      isClaude(id) && connection.protocol === 'messages' ? undefined : model,
    );
    const spend = (): Spend => ({
      purpose,
      model,
      usage: draft.usage,
      costUsd: costUsd(info, draft.usage, cacheFor),
    });

    try {
      await protocol.stream({ connection, id, info, request }, draft, signal).finally(() => {
        if (draft.hasBegun) this.#answeredAt.add(connection.baseUrl);
      });
      if (!draft.isWhole)
        throw new Error(draft.hasBegun ? 'the reply ended early' : 'its answer is no stream of events');
    } catch (error) {
      if (!signal.aborted) {
        const failure = this.#explain(error, protocol, connection, id);
        if (draft.hasBegun) failure.details.spend = spend();
        throw failure;
      }
    }
    return { ...draft.finish(), spend: spend() };
  }

  /** Fetches a provider's list. If that fails, the last list or the built-in table goes on serving. */
  async refresh(providerId: string): Promise<void> {
    const { providers } = this.#options;
    try {
      await this.#fetchList(providers.connect(providers.get(providerId)));
    } catch {
      // Test connection is where the user learns the cause.
    }
  }

  /** Tries a provider's address and key, and keeps the list of its models. */
  async test(providerId: string): Promise<ConnectionCheck> {
    const { providers, settings } = this.#options;
    const chosen = modelsInUse(settings.current).find(
      (each) => providers.locate(each).provider.id === providerId,
    );
    try {
      const list = await this.#fetchList(providers.connect(providers.get(providerId)));
      if (list?.size === 0)
        return { ok: true, text: 'Connected, but the server has no model. Install or load one.' };
      if (list)
        return { ok: true, text: `Connected. It has ${list.size} model${list.size === 1 ? '' : 's'}.` };
      if (chosen) return await this.#greet(chosen);
      const advice = `Check the base URL, or type ${modelName(providerId, 'ID')} in the model picker and test again.`;
      return { ok: false, text: `The server answers, but gives no list of models. ${advice}` };
    } catch (error) {
      return { ok: false, text: errorMessage(error) };
    }
  }

  /** Whether this model can be used. It costs nothing, unless the server's list does not settle it. */
  async check(model: string): Promise<ConnectionCheck> {
    try {
      const { provider, id } = this.#options.providers.locate(model);
      const list = await this.#fetchList(this.require(model));
      return list?.has(id) ? { ok: true, text: `${provider.name} serves ${id}.` } : await this.#greet(model);
    } catch (error) {
      return { ok: false, text: errorMessage(error) };
    }
  }

  async #greet(model: string): Promise<ConnectionCheck> {
    const { stop } = await this.reply(
      {
        purpose: 'agent',
        model,
        effort: 'low',
        system: ['This is a test of the connection.'],
        tools: [],
        messages: [{ role: 'user', parts: [{ type: 'text', text: 'Reply with "OK".' }] }],
        cacheFor: '5m',
      },
      AbortSignal.timeout(GREETING_LIMIT_MS),
      () => undefined,
    );
    const ok = stop !== 'aborted';
    return { ok, text: ok ? `Connected. ${model} answers.` : `${model} gave no answer within a minute.` };
  }

  /** Undefined for a server that has no list. */
  async #fetchList(connection: Connection): Promise<ModelList | undefined> {
    const protocol = await this.#protocolOf(connection);
    const signal = AbortSignal.timeout(LIST_LIMIT_MS);
    try {
      const { keyCheckPath } = presetOf(connection.id) ?? {};
      if (keyCheckPath) await protocol.get(connection, signal, keyCheckPath);
      const list = parseModelList(await protocol.get(connection, signal));
      if (list) this.#lists.keep(connection, list);
      this.listed.emit();
      return list;
    } catch (error) {
      if ([404, 405, 501].includes(protocol.complaintIn(error)?.status ?? 0)) return undefined;
      throw this.#explain(
        signal.aborted ? new Error('no answer in time') : error,
        protocol,
        connection,
        'its models',
      );
    }
  }

  #protocolOf({ protocol }: Provider): Promise<Protocol> {
    return (this.#protocols[protocol] ??= PROTOCOLS[protocol](this.#options.pictures));
  }

  #explain(error: unknown, protocol: Protocol, connection: Connection, subject: string): ModelFailure {
    const { apiKey, baseUrl, name } = connection;
    const shown = (text: string): string =>
      (apiKey ? text.replaceAll(apiKey, '[API key]') : text).slice(0, MAX_COMPLAINT_CHARS);
    const complaint = protocol.complaintIn(error);
    if (complaint) {
      this.#answeredAt.add(baseUrl);
      return complaint.status === 401 && !apiKey
        ? new ModelFailure('account', `${name} asks for an API key. Enter one in Settings.`)
        : failureOf({ ...complaint, message: shown(complaint.message) }, subject);
    }
    const cause = shown(errorMessage(rootCause(error)));
    const { origin } = new URL(baseUrl);
    const advice = `Check ${isLoopback(baseUrl) ? 'that the server is running,' : 'the network'} and the base URL.`;
    return this.#answeredAt.has(baseUrl)
      ? new ModelFailure('passing', `The connection to ${origin} broke (${cause})`)
      : new ModelFailure('unreachable', `Could not reach ${origin} (${cause}). ${advice}`);
  }
}
