import path from 'node:path';
import { readPackage } from './node-package';

/** One of the app's servers, as another tool's configuration describes it. */
export interface Server {
  command: string;
  /** From the project's folder. */
  cwd: string;
  port?: number;
  env: Record<string, string>;
}

/** Stays one word, and stays text, in a command. */
export function shellWord(text: string): string {
  return /^[\w@%+:,./=-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

function commandOfServer(root: string, { command, cwd, env }: Server): string {
  const folder = path.resolve(root, cwd);
  const isElsewhere = folder !== path.resolve(root);
  const own = readPackage(folder);
  const variables = Object.entries(env)
    .filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
    .map(([name, value]) => `${name}=${shellWord(value)}`);
  // The other tool has the packages' programs on its PATH.
  const isOfPackage = own?.dependencies.includes(command.split(' ', 1).join(''));
  return [
    isElsewhere && `cd ${shellWord(path.isAbsolute(cwd) ? cwd : `./${cwd}`)}`,
    isElsewhere && own?.ensureInstalled && !readPackage(root)?.hasWorkspaces && `(${own.ensureInstalled})`,
    variables.length > 0 && `export ${variables.join(' ')}`,
    isOfPackage ? `npx ${command}` : command,
  ]
    .filter(Boolean)
    .join(' && ');
}

/** One command for them all. Several cannot share the port that Relevo offers, so each keeps its own. */
export function commandOfServers(root: string, servers: Server[]): string | undefined {
  if (servers.length < 2) return servers[0] && commandOfServer(root, servers[0]);
  const each = servers.map(({ port, env, ...server }) =>
    commandOfServer(root, { ...server, env: port ? { PORT: String(port), ...env } : env }),
  );
  return `${each.map((command) => `(${command}) & `).join('')}wait`;
}
