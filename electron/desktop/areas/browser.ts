import type { Box } from '#shared/browser';
import type { browserCommands } from '#shared/ipc/browser';
import type { ProjectBrowser } from '../../browser/project-browser';
import type { Project } from '../../project/project';
import type { Emitter } from '../../support/emitter';
import type { Area, Desk } from '../area';

const STATE_EVERY_MS = 16;
const LOGS_EVERY_MS = 150;

/** Calls `report` once for each burst of changes. */
function onBursts(changes: Emitter, everyMs: number, report: () => void): Disposable {
  const owned = new DisposableStack();
  let timer: NodeJS.Timeout | undefined;
  owned.defer(() => clearTimeout(timer));
  owned.use(
    changes.on(() => {
      timer ??= setTimeout(() => {
        timer = undefined;
        report();
      }, everyMs);
    }),
  );
  return owned;
}

export function browserArea(desk: Desk): Area<typeof browserCommands> {
  const { window } = desk;
  // A pane goes on reporting its place for a moment after its project has closed, which is no error.
  const open = new Map<string, { browser: ProjectBrowser; pane?: { box: Box; covered: boolean } }>();
  const user = (project: string): ProjectBrowser['user'] => desk.project(project).checkout.browser.user;

  function placeAll(): void {
    const isSeen = !window.isDestroyed() && window.isVisible() && !window.isMinimized();
    for (const { browser, pane } of open.values()) {
      if (!pane || !isSeen) browser.stage.place(undefined);
      else browser.stage.place({ slot: { window, box: zoomed(pane.box) }, covered: pane.covered });
    }
  }

  function zoomed({ x, y, width, height }: Box): Box {
    const zoom = (px: number): number => Math.round(px * window.webContents.getZoomFactor());
    return { x: zoom(x), y: zoom(y), width: zoom(width), height: zoom(height) };
  }

  window.on('minimize', placeAll).on('restore', placeAll).on('hide', placeAll).on('show', placeAll);
  desk.reloaded.on(() => {
    for (const entry of open.values()) entry.pane = undefined;
    placeAll();
  });

  function attach({ id: project, checkout: { browser } }: Project): Disposable {
    const owned = new DisposableStack();
    open.set(project, { browser });
    owned.defer(() => open.delete(project));
    const pushState = (): void => desk.push('browser.state', { project, value: browser.state });
    const pushLogs = (): void => desk.push('browser.logs', { project, value: browser.logs });
    owned.use(onBursts(browser.changed, STATE_EVERY_MS, pushState));
    owned.use(onBursts(browser.logsChanged, LOGS_EVERY_MS, pushLogs));
    owned.use(browser.stage.lostKeyboard.on(() => window.isDestroyed() || window.webContents.focus()));
    return owned;
  }

  return {
    attach,
    handlers: {
      'browser.state': ({ project }) => desk.project(project).checkout.browser.state,
      'browser.place': ({ project, pane }) => {
        const entry = open.get(project);
        if (entry) entry.pane = pane;
        placeAll();
      },
      'browser.still': ({ project }) => open.get(project)?.browser.stage.still(),
      'browser.focus': ({ project }) => desk.project(project).checkout.browser.stage.focus(),
      'browser.open': ({ project, address }) => user(project).open(address),
      'browser.go': ({ project, where }) => user(project).go(where),
      'browser.newTab': ({ project }) => user(project).newTab(),
      'browser.showTab': ({ project, id }) => user(project).showTab(id),
      'browser.closeTab': ({ project, id }) => user(project).closeTab(id),
      'browser.answerDialog': ({ project, id, answer }) => user(project).answerDialog(id, answer),
      'browser.takeOver': ({ project }) => user(project).takeOver(),
      'browser.handBack': ({ project }) => desk.project(project).checkout.browser.handBack(),
      'browser.pick': async ({ project }) => {
        const attachment = await user(project).pick();
        // The click left the keyboard in the page, and a message about the element comes next.
        if (attachment) window.webContents.focus();
        return attachment;
      },
      'browser.cancelPick': ({ project }) => user(project).cancelPick(),
      'browser.resize': ({ project, viewport }) => user(project).resize(viewport),
      'browser.emulate': ({ project, colorScheme }) => user(project).emulateColorScheme(colorScheme),
      'browser.showUser': ({ project, name }) => user(project).showUser(name),
      'browser.resetConditions': ({ project }) => user(project).resetConditions(),
      'browser.openDevTools': ({ project }) => user(project).openDevTools(),
      'browser.clearStorage': ({ project }) => user(project).clearStorage(),
      'browser.logs': ({ project }) => desk.project(project).checkout.browser.logs,
      'browser.clearLog': ({ project, log }) => user(project).clearLog(log),
      'browser.quoteLog': ({ project, log, ids }) => user(project).quoteLog(log, ids),
    },
  };
}
