import os from 'node:os';
import type { ExtensionsState } from '#shared/ipc/extensions';
import { replaceSecrets, unnamedSecrets } from '../support/redact';
import { describeServers } from './mcp/describe';
import type { RosterOptions } from './mcp/roster';
import { McpServers } from './mcp/servers';
import { Skills } from './skills/skills';

/** What the user has plugged into one project: MCP servers and skills. */
export class Extensions implements AsyncDisposable {
  readonly servers: McpServers;
  readonly skills: Skills;

  constructor(options: RosterOptions) {
    this.servers = new McpServers(options);
    this.skills = new Skills({ project: options.root, user: os.homedir() });
  }

  /** What the model should know now, by topic. It waits briefly for servers that are starting. */
  async offers(): Promise<Record<string, string>> {
    await this.servers.refresh();
    await Promise.all(this.servers.active.map(({ settled }) => settled));
    return { 'MCP servers': describeServers(this.servers.active), skills: await this.skills.describe() };
  }

  async state(): Promise<ExtensionsState> {
    await this.servers.refresh();
    const { skills, problems } = await this.skills.list();
    const hide = (text: string): string => replaceSecrets(text, unnamedSecrets(this.servers.secrets));
    return {
      servers: this.servers
        .views()
        .map((view) => ({ ...view, log: hide(view.log), cause: view.cause && hide(view.cause) })),
      skills: skills.map(({ name, description, scope, file, isCommand }) => ({
        name,
        description,
        scope,
        file,
        isCommand,
      })),
      problems: [...this.servers.roster.problems, ...problems],
    };
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.servers[Symbol.asyncDispose]();
  }
}
