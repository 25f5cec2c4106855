import path from 'node:path';
import { parseJsonText, readJsonFile, writeJsonFile } from '../../storage/json-file';
import { SetupError } from '../../support/setup-error';
import { parseEntry, serverFileSchema, wordsOf } from './definition';

type Entries = Record<string, unknown>;

export function userServersFile(dataFolder: string): string {
  return path.join(dataFolder, 'mcp.json');
}

function entryOfLine(line: string): unknown {
  if (/^https?:\/\//.test(line)) return { type: 'http', url: line };
  const words = wordsOf(line);
  const start = words.findIndex((word) => !/^\w+=/.test(word));
  const env = words.slice(0, start).map((word) => word.split(/=(.*)/s, 2) as [string, string]);
  return {
    command: words[start],
    args: words.slice(start + 1),
    ...(env.length > 0 && { env: Object.fromEntries(env) }),
  };
}

/** A command line, an address, the JSON of one entry, or a whole list as a server's README gives it. */
function entriesOf(name: string, definition: string): Entries {
  if (!definition.startsWith('{')) return { [name]: entryOfLine(definition) };
  const pasted = parseJsonText(definition, serverFileSchema, 'The JSON');
  if (typeof (pasted.command ?? pasted.url) === 'string') return { [name]: pasted };
  const [only, ...more] = Object.values(pasted);
  if (only === undefined) throw new SetupError('The JSON names no server.');
  return name && more.length === 0 ? { [name]: only } : pasted;
}

/** Adds to the servers that the user has in every project, and takes out the one named `removed`. */
export function editUserServers(
  dataFolder: string,
  { added, removed }: { added?: { name: string; definition: string }; removed?: string },
): void {
  const file = userServersFile(dataFolder);
  const servers = new Map(Object.entries(readJsonFile(file, serverFileSchema) ?? {}));
  if (removed !== undefined) servers.delete(removed);
  for (const [name, entry] of Object.entries(added ? entriesOf(added.name, added.definition) : {})) {
    if (!name) throw new SetupError('Give the server a name.');
    if (servers.has(name))
      throw new SetupError(`There is a server named ${name} already. Edit it, or choose another name.`);
    parseEntry(entry);
    servers.set(name, entry);
  }
  writeJsonFile(file, { version: 1, mcpServers: Object.fromEntries(servers) }, { mode: 0o600 });
}
