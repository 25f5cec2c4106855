import type { AppSettings } from '#shared/features';
import type { Shell } from '../shell/shell';
import { AppData } from './app-data';
import type { Commands } from './commands';
import { withFoundStart } from './detect/find-start';
import { AppCopy, type AppCopyParts } from './portable/app-copy';
import clockPreload from './portable/clock-preload.cjs?raw';
import { startCommandOf as configuredStartOf } from './portable/start-script';
import type { StartLimits } from './portable/startup';
import type { Secrets } from './secrets';

/** Undefined for a project with no pages and nothing to start. */
export function startCommandOf(settings: AppSettings, root: string): string | undefined {
  return configuredStartOf(withFoundStart(settings, root), root);
}

export interface AppParts {
  root: string;
  shell: Shell;
  commands: Commands;
  secrets: Secrets;
  startLimits?: StartLimits;
}

/** A copy of the app in Relevo, which also keeps track of who has written its data. */
export class AppServer extends AppCopy {
  data?: AppData;
  readonly #root: string;

  constructor(parts: Omit<AppCopyParts, 'clockPreload'>, label: string) {
    super({ ...parts, clockPreload }, label);
    this.#root = parts.root;
  }

  override restart(settings: AppSettings, signal: AbortSignal): Promise<void> {
    return super.restart(withFoundStart(settings, this.#root), signal);
  }

  override stop(): Promise<void> {
    this.data = undefined;
    return super.stop();
  }

  protected override onStarted(dataFolder: string): void {
    this.data = new AppData(dataFolder);
  }
}
