import type { Checkout } from '../checkout/checkout';
import { mcpTool } from '../extensions/mcp/tool';
import { skillTool } from '../extensions/skills/tool';
import { delegateTool } from '../subagents/delegate';
import { askUserTool } from '../tools/ask-user';
import { browserTool } from '../tools/browser';
import { editFileTool } from '../tools/edit-file';
import { listFilesTool } from '../tools/list-files';
import { processTool } from '../tools/process';
import { readFileTool } from '../tools/read-file';
import { runCommandTool } from '../tools/run-command';
import { searchTool } from '../tools/search';
import type { Tool } from '../tools/tool';
import { updateMemoryTool } from '../tools/update-memory';
import { writeFileTool } from '../tools/write-file';
import type { Workspace } from '../workspace/workspace';
import type { Project } from './project';

export function readingTools(
  { permissions, host }: Pick<Project, 'permissions' | 'host'>,
  workspace: Workspace,
): Tool[] {
  const savePicture = async (bytes: Uint8Array): Promise<string> => host.importPicture(bytes);
  return [
    listFilesTool({ workspace, permissions }),
    readFileTool({ workspace, savePicture }),
    searchTool({ workspace, permissions }),
  ];
}

/** Undoes whatever the tool's programs do to the feature list and the checks, and tells the model so. */
function guarded(tool: Tool, proof: Checkout['proof']): Tool {
  return {
    ...tool,
    async prepare(input, call) {
      const prepared = await tool.prepare(input, call);
      return {
        ...prepared,
        async run() {
          const { value, notice } = await proof.guardFiles(() => prepared.run());
          return notice ? { ...value, text: `${value.text}\n\n${notice}` } : value;
        },
      };
    },
  };
}

/** The same tools, in the same order, for every session: they are the start of the cached prefix. */
export function agentTools(
  project: Pick<Project, 'permissions' | 'sessions' | 'host' | 'extensions'>,
  { workspace, shell, browser, proof }: Checkout,
  { frames = true } = {},
): Tool[] {
  const { permissions, sessions, extensions, host } = project;
  const reading = readingTools(project, workspace);
  return [
    ...reading,
    writeFileTool({ workspace }),
    editFileTool({ workspace }),
    guarded(runCommandTool({ shell, permissions }), proof),
    guarded(processTool({ shell, permissions }), proof),
    browserTool({
      browser,
      frames,
      resolveFile: (file) => workspace.resolve(file, 'read'),
      app: proof.app,
    }),
    updateMemoryTool(sessions),
    delegateTool({ children: sessions, readingTools: reading, memories: sessions }),
    askUserTool({ permissions }),
    ...proof.tools,
    skillTool(extensions.skills, workspace),
    guarded(
      mcpTool(extensions.servers, (bytes) => host.importPicture(bytes)),
      proof,
    ),
  ];
}
