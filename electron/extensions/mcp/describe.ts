// What the model, and a rule, know of a server's tools.
import { z } from 'zod';
import { listing, oneLine } from '../listing';
import type { ServerTool } from './client';
import type { McpServer } from './server';

const NOTICE_CHARS = 6000;
const MIN_SERVER_CHARS = 600;
const FULL_LISTING_CHARS = 30_000;

const parametersSchema = z.object({
  properties: z
    .record(
      z.string(),
      z.object({ type: z.string().optional(), enum: z.array(z.unknown()).optional() }).catch({}),
    )
    .catch({}),
  required: z.array(z.string()).catch([]),
});

/** As rules name a tool, and as other agents do. */
export function ruleNameOf(server: string, tool: string): string {
  const safe = (name: string): string => name.replaceAll(/[^a-z0-9.-]+/gi, '_');
  return `mcp__${safe(server)}__${safe(tool)}`;
}

function signatureOf({ name, inputSchema }: ServerTool): string {
  const { properties, required } = parametersSchema.parse(inputSchema);
  const parameters = Object.entries(properties).map(([key, { type = 'any', enum: values }]) => {
    const kind = values?.map((value) => JSON.stringify(value)).join('|') ?? type;
    return `${key}${required.includes(key) ? '' : '?'}: ${kind}`;
  });
  return `${name}(${parameters.join(', ')})`;
}

function toolsOf({ tools = [] }: McpServer, maxChars: number): string {
  return (
    listing(
      tools.map((tool) => ({ ...tool, title: signatureOf(tool) })),
      maxChars,
    ) || 'It has no tools.'
  );
}

export function describeTool({ name, description, inputSchema }: ServerTool): string {
  return `${name}: ${description}\nArguments, as JSON Schema: ${JSON.stringify(inputSchema)}`;
}

export function describeServer(server: McpServer): string {
  return [toolsOf(server, FULL_LISTING_CHARS), server.instructions].join('\n\n').trim();
}

/** Empty when there are none. */
export function describeServers(servers: McpServer[]): string {
  const maxChars = Math.max(MIN_SERVER_CHARS, NOTICE_CHARS / servers.length);
  return servers
    .map((server) => {
      const heading = `MCP server "${oneLine(server.name)}"`;
      if (server.tools)
        return `${heading}, for the mcp tool, in its own words:\n${toolsOf(server, maxChars)}`;
      return `${heading} ${server.state === 'starting' ? 'is still starting' : 'could not be started'}.`;
    })
    .join('\n');
}
