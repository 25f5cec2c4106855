import type { APIError } from '@anthropic-ai/sdk';
import { ModelFailure } from './model';

const OUT_OF_CREDIT = /credit balance is too low|reached your specified (workspace )?API usage limits/i;
const PASSING_TYPES = ['overloaded_error', 'api_error', 'timeout_error', 'rate_limit_error'];

function retryAfterMs(headers: Headers | undefined): number | undefined {
  return Number(headers?.get('retry-after-ms')) || Number(headers?.get('retry-after')) * 1000 || undefined;
}

function isPassing({ status, type }: APIError): boolean {
  // An error inside a stream has a type and no status.
  if (status === undefined) return type === null || PASSING_TYPES.includes(type);
  return status >= 500 || [408, 409, 429].includes(status);
}

/** Decides what an answer of the service means for the run. `said` is its message, with the key taken out. */
export function failureOf(error: APIError, said: string, model: string): ModelFailure {
  const { status, errorCode } = error;
  if (status === 401) {
    return new ModelFailure(
      'account',
      `The API key was not accepted (${said}). Check the key, then continue.`,
    );
  }
  if (status === 402 || OUT_OF_CREDIT.test(said) || errorCode?.endsWith('spend_limit_reached')) {
    return new ModelFailure('account', `The account is out of credit or over its spending limit: ${said}`);
  }
  if (status === 403) return new ModelFailure('account', `This API key may not do that: ${said}`);
  if (status === 413 || /prompt is too long/i.test(said)) {
    const limitTokens = Number(/> (\d+) maximum/.exec(said)?.[1]) || undefined;
    return new ModelFailure('too_long', `The prompt does not fit the model: ${said}`, { limitTokens });
  }
  if (
    /Invalid `signature` in `thinking` block|blocks in the latest assistant message cannot be modified/.test(
      said,
    )
  ) {
    return new ModelFailure('stale_thinking', `The service rejected the earlier thinking: ${said}`);
  }
  if (isPassing(error))
    return new ModelFailure('passing', said, { retryAfterMs: retryAfterMs(error.headers) });
  if (status === 404) {
    return new ModelFailure(
      'rejected',
      `The service does not know ${model} (${said}). Check the model and the base URL.`,
    );
  }
  const advice = /retention/i.test(said)
    ? ' Claude Opus 5.5 has no such requirement: choose it and continue.'
    : '';
  return new ModelFailure('rejected', `The service rejected the request: ${said}${advice}`);
}
