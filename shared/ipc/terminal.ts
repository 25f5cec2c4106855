import { z } from 'zod';
import { command, project } from './command';

export interface TerminalTab {
  /** For the agent's and the app's processes, the number that the model knows them by. */
  id: number;
  owner: 'user' | 'agent' | 'app';
  label: string;
  confined: boolean;
  /** Set once nothing of it runs any more. */
  exitCode?: number;
}

const id = z.int();
const cells = z.int().min(1).max(1000);

export const terminalCommands = {
  /** `openFirst` starts the user's shell, unless the project has had one. */
  'terminal.list': command({ project, openFirst: z.boolean() }).returns<TerminalTab[]>(),
  /** Starts the user's shell in the project folder, and gives its id. */
  'terminal.open': command({ project }).returns<number>(),
  /** Starts `terminal.output` for this tab. The first push redraws the screen. */
  'terminal.watch': command({ project, id }),
  /** The last push is on screen. Only then does the next follow, so that a flood cannot swamp the window. */
  'terminal.drawn': command({ project, id }),
  'terminal.unwatch': command({ project, id }),
  'terminal.write': command({ project, id, input: z.string() }),
  'terminal.resize': command({ project, id, cols: cells, rows: cells }),
  /** Shows an address from a terminal in the browser pane. */
  'terminal.openLink': command({ project, url: z.url({ protocol: /^https?$/ }) }),
  /** Ends what runs in the tab. */
  'terminal.stop': command({ project, id }),
};

export interface TerminalPushes {
  'terminal.tabs': { project: string; tabs: TerminalTab[] };
  'terminal.output': { project: string; id: number; text: string; redraw: boolean };
}
