import type { terminalCommands } from '#shared/ipc/terminal';
import type { Project } from '../../project/project';
import { TerminalTabs } from '../../shell/terminal-tabs';
import type { Area, Desk } from '../area';

export function terminalArea(desk: Desk): Area<typeof terminalCommands> {
  // A view goes on reporting for a moment after its project has closed, which is no error.
  const open = new Map<string, TerminalTabs>();

  function attach({ id: project, checkout: { shell } }: Project): Disposable {
    const owned = new DisposableStack();
    const tabs = owned.use(new TerminalTabs(shell));
    open.set(project, tabs);
    owned.defer(() => open.delete(project));
    owned.use(tabs.changed.on(() => desk.push('terminal.tabs', { project, tabs: tabs.list() })));
    owned.use(tabs.output.on((output) => desk.push('terminal.output', { project, ...output })));
    owned.use(desk.reloaded.on(() => tabs.unwatchAll()));
    return owned;
  }

  return {
    attach,
    handlers: {
      'terminal.list': async ({ project, openFirst }) => {
        if (openFirst) await open.get(project)?.openFirstShell();
        return open.get(project)?.list() ?? [];
      },
      'terminal.open': async ({ project }) => (await desk.project(project).checkout.shell.openTerminal()).id,
      'terminal.watch': ({ project, id }) => open.get(project)?.watch(id),
      'terminal.drawn': ({ project, id }) => open.get(project)?.drawn(id),
      'terminal.unwatch': ({ project, id }) => open.get(project)?.unwatch(id),
      'terminal.write': ({ project, id, input }) => open.get(project)?.find(id)?.write(input),
      'terminal.stop': ({ project, id }) => open.get(project)?.find(id)?.stop(),
      'terminal.openLink': ({ project, url }) => desk.project(project).checkout.browser.user.open(url),
      'terminal.resize': ({ project, id, cols, rows }) => {
        const terminal = open.get(project)?.find(id);
        // The agent's commands keep their size, so that what the model reads does not depend on the window.
        if (terminal && 'resize' in terminal) terminal.resize(cols, rows);
      },
    },
  };
}
