import type Anthropic from '@anthropic-ai/sdk';
import { errorMessage } from '#shared/error-message';
import { EFFORTS, type ModelInfo, type Spend } from '#shared/models';
import type { PictureStore } from '../storage/picture-store';
import { failureOf } from './anthropic-failure';
import { RequestEncoder } from './anthropic-request';
import { ReplyAssembler } from './anthropic-stream';
import { assumedInfo, CATALOG, catalogEntry, costUsd } from './catalog';
import { type Delta, ModelFailure, type ModelReply, type ModelRequest, type ModelService } from './model';

const LIST_TIMEOUT_MS = 5000;

export interface Connection {
  apiKey: string;
  baseUrl: string;
}

function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootCause(error.cause) : error;
}

function toInfo(listed: Anthropic.ModelInfo): ModelInfo {
  const known = catalogEntry(listed.id) ?? assumedInfo(listed.id);
  const { capabilities } = listed;
  return {
    id: listed.id,
    name: listed.display_name,
    contextTokens: listed.max_input_tokens ?? known.contextTokens,
    outputTokens: listed.max_tokens ?? known.outputTokens,
    efforts: capabilities
      ? EFFORTS.filter((effort) => capabilities.effort[effort]?.supported)
      : known.efforts,
    thinks: capabilities?.thinking.types.adaptive.supported ?? known.thinks,
  };
}

/** The Messages API. It makes one attempt a call: retrying belongs to the agent, where the user can see it. */
export class AnthropicService implements ModelService {
  readonly #connection: () => Connection;
  readonly #encoder: RequestEncoder;
  #listed: ModelInfo[] = [];
  #answeredAt?: string;

  /** `connection` is read at each request, and throws when there is no key. */
  constructor(connection: () => Connection, pictures: Pick<PictureStore, 'load'>) {
    this.#connection = connection;
    this.#encoder = new RequestEncoder(pictures);
  }

  info(model: string): ModelInfo {
    return this.#listed.find(({ id }) => id === model) ?? catalogEntry(model) ?? assumedInfo(model);
  }

  /** What the Models API lists, or the built-in table when it cannot be asked. */
  async list(): Promise<ModelInfo[]> {
    try {
      const client = await this.#client(this.#connection());
      const page = await client.models.list({ limit: 100 }, { timeout: LIST_TIMEOUT_MS });
      this.#listed = page.data.filter(({ lifecycle }) => lifecycle !== 'retired').map(toInfo);
    } catch {
      this.#listed = [];
    }
    return this.#listed.length > 0 ? this.#listed : CATALOG;
  }

  async reply(
    request: ModelRequest,
    signal: AbortSignal,
    onDelta: (delta: Delta) => void,
  ): Promise<ModelReply> {
    const connection = this.#connection();
    const client = await this.#client(connection);
    const body = this.#encoder.encode(request, this.info(request.model));
    const assembler = new ReplyAssembler(onDelta);
    const spend = (): Spend => ({
      purpose: request.purpose,
      model: request.model,
      usage: assembler.usage,
      costUsd: costUsd(request.model, assembler.usage, request.cacheFor),
    });

    try {
      const headers = { 'x-relevo-purpose': request.purpose };
      const stream = await client.messages.create(body, { signal, headers });
      for await (const event of stream) {
        this.#answeredAt = connection.baseUrl;
        assembler.add(event);
      }
      // The SDK ends a stream without an error when the connection closes early.
      if (!assembler.isWhole) throw new Error('the reply ended early');
    } catch (error) {
      if (!signal.aborted) {
        const failure = await this.#explain(error, connection, request.model);
        if (assembler.hasBegun) failure.details.spend = spend();
        throw failure;
      }
    }
    return { ...assembler.finish(), spend: spend() };
  }

  async #client({ apiKey, baseUrl }: Connection): Promise<Anthropic> {
    const { default: Client } = await import('@anthropic-ai/sdk');
    return new Client({ apiKey, baseURL: baseUrl, maxRetries: 0, openTelemetry: false, logLevel: 'off' });
  }

  async #explain(error: unknown, { apiKey, baseUrl }: Connection, model: string): Promise<ModelFailure> {
    const { APIConnectionError, APIError } = await import('@anthropic-ai/sdk');
    const withoutKey = (text: string): string => text.replaceAll(apiKey, '[API key]');
    if (error instanceof APIError && !(error instanceof APIConnectionError)) {
      this.#answeredAt = baseUrl;
      return failureOf(error, withoutKey(error.apiMessage ?? error.message), model);
    }
    const cause = withoutKey(errorMessage(rootCause(error)));
    const { origin } = new URL(baseUrl);
    return this.#answeredAt === baseUrl
      ? new ModelFailure('passing', `The connection to ${origin} broke (${cause})`)
      : new ModelFailure(
          'unreachable',
          `Could not reach ${origin} (${cause}). Check the network and the base URL.`,
        );
  }
}
