import { z } from 'zod';
import type { EventOf, ToolSpec } from '#shared/events';
import type { ModelRequest } from '../model/model';
import type { Tool } from '../tools/tool';

export function toolSpec({ name, description, input, advertisedInput }: Tool): ToolSpec {
  const { $schema: _dialect, ...inputSchema } = z.toJSONSchema(advertisedInput ?? input, {
    io: 'input',
    // zod states the safe range of every integer, which costs tokens and tells the model nothing.
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
    },
  });
  return { name, description, inputSchema };
}

/**
 * The part of a request that never changes within a window. It comes from the log, not from today's
 * prompts, so that a session resumed after a restart or an update still finds its cache and its thinking.
 */
export function stablePrefix(opening: EventOf<'window_opened'>): Pick<ModelRequest, 'system' | 'tools'> {
  const { instructions, workspace, workspaceInMessage, tools } = opening;
  return { system: workspaceInMessage ? [instructions] : [instructions, workspace], tools };
}
