import path from 'node:path';
import { app, dialog, nativeTheme } from 'electron';
import { z } from 'zod';
import { errorMessage } from '#shared/error-message';
import type { Host } from '../project/host';
import { endOrphans } from '../shell/ownership';
import { Emitter } from '../support/emitter';
import type { Desk } from './area';
import { appArea } from './areas/app';
import { browserArea } from './areas/browser';
import { changesArea } from './areas/changes';
import { doctorArea } from './areas/doctor';
import { exportArea } from './areas/export';
import { extensionsArea } from './areas/extensions';
import { featuresArea } from './areas/features';
import { longRunArea } from './areas/long-run';
import { modelsArea } from './areas/models';
import { permissionsArea } from './areas/permissions';
import { sessionArea } from './areas/session';
import { terminalArea } from './areas/terminal';
import { visualArea } from './areas/visual';
import { callForAttention } from './attention';
import { pushTo, serveCommands } from './ipc';
import { installMenu } from './menu';
import { OpenProjects } from './open-projects';
import { declareSchemes, serveSchemes } from './protocols';
import { quitWithWindow } from './quitting';
import { createWindow } from './window';

const secondLaunch = z.object({ folder: z.string().nullish() });

function serveAreas(desk: Desk, projects: OpenProjects): void {
  const areas = [
    appArea(desk, projects),
    modelsArea(desk),
    sessionArea(desk),
    permissionsArea(desk),
    terminalArea(desk),
    browserArea(desk),
    featuresArea(desk),
    exportArea(desk),
    visualArea(desk),
    doctorArea(desk),
    changesArea(desk),
    longRunArea(desk, projects),
    extensionsArea(desk),
  ];
  serveCommands(desk.window, Object.assign({}, ...areas.map(({ handlers }) => handlers)), desk.host.log);
  projects.opened.on(({ project, owned }) => {
    for (const area of areas) owned.use(area.attach?.(project));
  });
}

function start(host: Host, folder: string | undefined): void {
  const applyTheme = (): void => void (nativeTheme.themeSource = host.settings.current.theme);
  applyTheme();
  host.settings.changed.on(applyTheme);
  serveSchemes(host.pictures);

  const window = createWindow(host);
  const projects = new OpenProjects(host);
  const desk: Desk = {
    host,
    window,
    reloaded: new Emitter(),
    project: (id) => projects.get(id),
    push: (name, payload) => pushTo(window, name, payload),
  };
  window.webContents.on('did-navigate', () => desk.reloaded.emit());
  serveAreas(desk, projects);
  quitWithWindow(window, projects);
  callForAttention(window, projects);
  const applyZoom = (): void => window.webContents.setZoomFactor(host.settings.current.zoomPercent / 100);
  desk.reloaded.on(applyZoom);
  host.settings.changed.on(applyZoom);

  function open(root: string | null | undefined): void {
    try {
      if (root) projects.open(root);
    } catch (error) {
      host.warn(errorMessage(error));
    }
  }
  installMenu(desk);
  app.on('second-instance', (_event, _args, _cwd, data) => {
    open(secondLaunch.parse(data).folder);
    if (window.isMinimized()) window.restore();
    window.focus();
  });
  open(folder);
  void endOrphans(host.dataFolder);
}

/** Opens the window or, if one is open on this data folder already, hands it the folder. */
export async function openDesktop(options: { folder?: string; openHost(): Host }): Promise<void> {
  const folder = options.folder && path.resolve(options.folder);
  if (!app.requestSingleInstanceLock({ folder })) return app.exit(0);
  declareSchemes();
  await app.whenReady();
  try {
    start(options.openHost(), folder);
  } catch (error) {
    console.error(errorMessage(error));
    dialog.showErrorBox('Relevo cannot start', errorMessage(error));
    app.exit(2);
  }
}
