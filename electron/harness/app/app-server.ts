import fs from 'node:fs';
import path from 'node:path';
import type { AppSettings } from '#shared/features';
import type { Shell } from '../../shell/shell';
import type { ShellProcess } from '../../shell/shell-process';
import { freePorts, type PortVariables } from './addresses';
import { AppData } from './app-data';
import { AppFailure } from './app-failure';
import { type Commands, describeEnding } from './commands';
import type { Secrets } from './secrets';
import { Startup } from './startup';

const START_SCRIPT = 'init.sh';

export interface AppParts {
  root: string;
  shell: Shell;
  commands: Commands;
  secrets: Secrets;
}

/** Undefined for a project with no pages and nothing to start. */
export function startCommandOf(settings: AppSettings, root: string): string | undefined {
  const hasScript = settings.pages !== false || fs.existsSync(path.join(root, START_SCRIPT));
  return settings.start || (hasScript ? `bash ${START_SCRIPT}` : undefined);
}

/** One copy of the app, with ports and a data folder of its own. */
export class AppServer {
  /** The front page, while the app runs. */
  url?: string;
  data?: AppData;
  ports: PortVariables = { PORT: '0', PORT_2: '0' };
  readonly #parts: AppParts;
  readonly #label: string;
  #settings: AppSettings = {};
  #script?: ShellProcess;
  #listening?: number[];
  #formerUrl?: string;

  constructor(parts: AppParts, label: string) {
    this.#parts = parts;
    this.#label = label;
  }

  /** What a command needs to reach this copy and its data. It holds no secret. */
  get access(): { env: Record<string, string>; writable: string[] } {
    const env = { ...this.ports, RELEVO_CHECK: '1', RELEVO_DATA_DIR: this.data?.folder ?? '' };
    return {
      env: this.url ? { ...env, RELEVO_APP_URL: this.url } : env,
      writable: this.data ? [this.data.folder] : [],
    };
  }

  /** Each start has an empty data folder, as it would in a fresh clone, so no verdict rests on leftovers. */
  async restart(settings: AppSettings, signal: AbortSignal): Promise<void> {
    await this.stop();
    this.#settings = settings;
    this.ports = await freePorts(this.ports);
    this.data = new AppData();
    try {
      const command = startCommandOf(settings, this.#parts.root);
      const started = command ? await this.#launch(command, signal) : { url: undefined, listening: [] };
      this.url = this.#formerUrl = started.url;
      this.#listening = started.listening;
      this.data.noteStart();
    } catch (error) {
      await this.stop();
      throw error;
    }
  }

  /** False once any of its servers has gone. */
  async isUp(): Promise<boolean> {
    const listening = await this.listeningPorts();
    return this.#listening?.every((port) => listening.includes(port)) ?? false;
  }

  async listeningPorts(): Promise<number[]> {
    return this.#script ? this.#parts.shell.listeningPorts(this.#script) : [];
  }

  async recentOutput(): Promise<string> {
    return (await this.#script?.recentText()) ?? '';
  }

  async reset(signal: AbortSignal): Promise<void> {
    const command = this.#settings.reset;
    if (!command) return;
    const ended = await this.#parts.commands.runToEnd({ command, label: 'reset', ...this.#own() }, signal);
    if (ended.exitCode === 0) return;
    throw new AppFailure(
      'broken',
      `The reset command \`${command}\` ${describeEnding(ended)}.`,
      ended.output,
    );
  }

  async stop(): Promise<void> {
    const [script, data] = [this.#script, this.data];
    this.#script = this.#listening = this.data = this.url = undefined;
    await script?.stop();
    await data?.remove();
  }

  #own(): AppServer['access'] {
    const { env, writable } = this.access;
    return { env: { ...this.#parts.secrets.all(), ...env }, writable };
  }

  async #launch(command: string, signal: AbortSignal): ReturnType<Startup['finished']> {
    const { root, shell, commands } = this.#parts;
    const settings = this.#settings;
    const file = path.join(root, START_SCRIPT);
    if (!settings.start && !fs.existsSync(file)) {
      throw new AppFailure(
        'broken',
        `There is no ${START_SCRIPT}. Write one that installs what is missing, starts the app on $PORT and prints its URL. ` +
          'A project with no web page sets "pages": false instead.',
      );
    }
    const source = settings.start || fs.readFileSync(file, 'utf8');
    // Git's bash on Windows is the only one that takes them.
    if (!settings.start && source.includes('\r\n') && process.platform !== 'win32') {
      throw new AppFailure(
        'broken',
        `${START_SCRIPT} has Windows line endings, which bash cannot run. Save it with LF.`,
      );
    }
    const expectsSecondServer = /^[^#\n]*PORT_2/m.test(source);
    const script = (this.#script = await commands.start({ command, label: this.#label, ...this.#own() }));
    return new Startup({
      shell,
      script,
      settings,
      ports: this.ports,
      expectsSecondServer,
      formerUrl: this.#formerUrl,
      signal,
    }).finished();
  }
}
