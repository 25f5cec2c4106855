import type { Extensions } from '../extensions/extensions';
import type { Output } from './output';

/** Starts the servers that may run, `approved` among them, and says once what will not work and why. */
export async function startExtensions(
  extensions: Extensions,
  approved: string[],
  output: Output,
): Promise<void> {
  await extensions.servers.approveForNow(approved);
  const told = new Set<string>();
  async function tell(): Promise<void> {
    const { servers, problems } = await extensions.state();
    const troubles = servers.flatMap(({ name, state, cause = '', log }) => {
      if (state === 'failed') return [`The MCP server ${name} is not running. ${cause}\n${log}`.trim()];
      const advice = `Approve it in Settings, or pass --mcp ${name}. ${cause}`.trim();
      return state === 'unapproved' ? [`The server ${name} in .mcp.json is not started. ${advice}`] : [];
    });
    for (const text of [...problems, ...troubles]) {
      if (!told.has(text)) output.problem(text);
      told.add(text);
    }
  }
  extensions.servers.changed.on(() => void tell());
  await tell();
}
