import type { Shell } from '../../shell/shell';
import { AppData } from './app-data';
import type { Commands } from './commands';
import { AppCopy } from './portable/app-copy';
import clockPreload from './portable/clock-preload.cjs?raw';
import type { StartLimits } from './portable/startup';
import type { Secrets } from './secrets';

export { startCommandOf } from './portable/start-script';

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

  constructor(parts: AppParts, label: string) {
    super({ ...parts, clockPreload }, label);
  }

  override stop(): Promise<void> {
    this.data = undefined;
    return super.stop();
  }

  protected override onStarted(dataFolder: string): void {
    this.data = new AppData(dataFolder);
  }
}
