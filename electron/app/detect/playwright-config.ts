// Reads a Playwright configuration as text. Running it would run the folder's code before the user has agreed.
import fs from 'node:fs';
import path from 'node:path';
import type { Server } from './server';

const CONFIG_FILES = ['', '*/', '{apps,packages}/*/'].map(
  (folder) => `${folder}playwright.config.{ts,js,mts,mjs,cts,cjs}`,
);
/** A comment, a string, a word or number, or any other sign. */
const TOKEN = /\/\/.*|\/\*[^]*?\*\/|(["'`])(?:\\[^]|(?!\1)[^\\])*\1|[\w$.]+|\S/g;
const OPENING = /^[{[(]$/;
const CLOSING = /^[}\])]$/;

/** A field that only running the file could tell is missing. */
type WebServer = Omit<Server, 'command'> & { command?: string };

export interface PlaywrightConfig {
  file: string;
  servers: WebServer[];
}

/** The tokens of the expression that begins at `start`. */
function expressionAt(tokens: string[], start: number): string[] {
  let [depth, end] = [0, start];
  for (; end < tokens.length; end++) {
    const token = tokens[end] ?? '';
    if (depth === 0 && (CLOSING.test(token) || /^([,;]|const|let|export)$/.test(token))) break;
    depth += Number(OPENING.test(token)) - Number(CLOSING.test(token));
  }
  return tokens.slice(start, end);
}

/** The fields of each outermost object in an expression, be it an array of them or a condition. */
function objectsIn(tokens: string[]): Map<string, string[]>[] {
  const objects: Map<string, string[]>[] = [];
  for (let at = tokens.indexOf('{'); at !== -1; at = tokens.indexOf('{', at)) {
    const fields = new Map<string, string[]>();
    do {
      const field = expressionAt(tokens, ++at);
      const [name = '', colon] = field;
      fields.set(name.replaceAll(/["']/g, ''), colon === ':' ? field.slice(2) : field);
      at += field.length;
    } while (tokens[at] === ',');
    objects.push(fields);
  }
  return objects;
}

class ConfigSource {
  readonly #tokens: string[];

  constructor(text: string) {
    this.#tokens = (text.match(TOKEN) ?? []).filter((token) => !/^\/[/*]/.test(token));
  }

  /** What follows `name:` or `name =`. */
  valueOf(name: string, signs = ':='): string[] {
    const tokens = this.#tokens;
    const at = tokens.findIndex((token, index) => token === name && signs.includes(tokens[index + 1] ?? ' '));
    return at === -1 ? [] : expressionAt(tokens, at + 2);
  }

  /** The last value is taken, which is the default in `process.env.PORT ?? 3000` and the local one in `CI ? a : b`. */
  textOf(expression: string[] = [], depth = 0): string | undefined {
    const token = expression.findLast((each) => !/^[()]$/.test(each)) ?? '';
    if (depth > 3 || expression.includes('+')) return undefined;
    if (/^\d+$/.test(token)) return token;
    if (/^[\w$]+$/.test(token)) return this.textOf(this.valueOf(token, '='), depth + 1);
    if (!/^["'`]./s.test(token)) return undefined;
    const text = token.slice(1, -1).replaceAll(/\\(.)/g, '$1');
    if (!token.startsWith('`')) return text;
    const filled = text.replaceAll(
      /\$\{(.*?)\}/g,
      (whole, inner: string) => this.textOf(inner.match(TOKEN) ?? [], depth + 1) ?? whole,
    );
    return filled.includes('${') ? undefined : filled;
  }
}

function readConfig(root: string, file: string): PlaywrightConfig {
  const source = new ConfigSource(fs.readFileSync(path.join(root, file), 'utf8'));
  const servers = objectsIn(source.valueOf('webServer')).map((fields) => {
    const port = source.textOf(fields.get('port')) ?? URL.parse(source.textOf(fields.get('url')) ?? '')?.port;
    const variables = [...(objectsIn(fields.get('env') ?? [])[0] ?? [])].flatMap(([name, value]) => {
      const text = source.textOf(value);
      return text === undefined ? [] : [[name, text] as const];
    });
    return {
      command: source.textOf(fields.get('command')),
      cwd: path.posix.join(path.posix.dirname(file), source.textOf(fields.get('cwd')) ?? '.'),
      port: Number(port) || undefined,
      env: Object.fromEntries(variables),
    };
  });
  return { file, servers };
}

/** The one nearest to the project's folder comes first. */
export function playwrightConfigs(root: string): PlaywrightConfig[] {
  return CONFIG_FILES.flatMap((pattern) => fs.globSync(pattern, { cwd: root }).sort())
    .filter((file) => fs.statSync(path.join(root, file), { throwIfNoEntry: false })?.isFile())
    .map((file) => readConfig(root, file.replaceAll(path.sep, '/')));
}
