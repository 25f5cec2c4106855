import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { type PrivateNetwork, relevosPortsIn } from '../shell/network/private-network';
import type { SystemProcess } from '../shell/portable/process-table';
import type { Mask } from '../shell/sandbox-policy';
import type { Shell } from '../shell/shell';
import { isOnThisMachine } from '../support/connections';
import { listIgnoredToo } from '../workspace/files/ripgrep';
import { isSecretFile } from '../workspace/files/secrets';
import { repositoryRootOf } from '../workspace/git/git-facts';
import { runToEnd } from './commands';
import type { AppProcess, CommandRunner, CommandSpec, Finished } from './portable/app-process';

const SECRET_VARIABLE = /SECRET|TOKEN|PASSW|PASSPHRASE|CREDENTIAL|(^|_)(\w*KEY|PASS|AUTH|DSN)S?(_|$)/i;
const ADDRESS_WITH_PASSWORD = /:\/\/[^/\s]*:[^/\s]*@/;
const TEMPLATE_ENDINGS = ['.example', '.sample', '.template'];

interface Options {
  root: string;
  shell: Shell;
  /** Whether the app is told, by `RELEVO_CHECK`, that a check is running. */
  underCheck: boolean;
}

/** Runs the project's commands in the sandbox, whatever the mode, with no secrets and in a network of their own. */
export class IsolatedCommands implements CommandRunner, Disposable {
  readonly #options: Options;
  readonly #network: PrivateNetwork;
  readonly #emptyFile = path.join(fs.mkdtempSync(path.join(os.tmpdir(), 'relevo-mask-')), 'empty');
  readonly #relevosPorts: Set<number>;

  /** Throws a SetupError that says why this system cannot isolate them. */
  static async open(options: Options): Promise<IsolatedCommands> {
    const relevosPorts = new Set<number>();
    const network = await options.shell.openPrivateNetwork(
      (destination) => isOnThisMachine(destination) && relevosPorts.has(destination.port),
    );
    return new IsolatedCommands(options, network, relevosPorts);
  }

  private constructor(options: Options, network: PrivateNetwork, relevosPorts: Set<number>) {
    this.#options = options;
    this.#network = network;
    this.#relevosPorts = relevosPorts;
    fs.writeFileSync(this.#emptyFile, '');
  }

  async start(spec: CommandSpec): Promise<AppProcess & { exited: Promise<number> }> {
    const { shell, underCheck } = this.#options;
    const { RELEVO_CHECK: _flag, ...env } = spec.env ?? {};
    for (const port of relevosPortsIn(env)) this.#relevosPorts.add(port);
    const started = await shell.start({
      ...spec,
      env: underCheck ? spec.env : env,
      owner: 'app',
      confined: true,
      isolation: {
        network: await this.#network.enter([
          ...this.#relevosPorts,
          ...[env.PORT, env.PORT_2].map(Number).filter(Boolean),
        ]),
        masks: await this.#masks(),
        withholds: (name, value) =>
          name === 'RELEVO_CHECK' || SECRET_VARIABLE.test(name) || ADDRESS_WITH_PASSWORD.test(value),
      },
    });
    return Object.assign(started, {
      publishPorts: (members: SystemProcess[]) => this.#network.publish(members),
    });
  }

  async runToEnd(spec: CommandSpec, signal: AbortSignal): Promise<Finished> {
    return runToEnd(await this.start(spec), signal);
  }

  [Symbol.dispose](): void {
    this.#network[Symbol.dispose]();
    fs.rmSync(path.dirname(this.#emptyFile), { recursive: true, force: true });
  }

  /** A secret file reads as its template, such as `.env.example`, or else as empty. */
  async #masks(): Promise<Mask[]> {
    const { root } = this.#options;
    const top = repositoryRootOf(root) ?? root;
    const files = (await listIgnoredToo(top)).filter(isSecretFile).map((name) => path.join(top, name));
    const own = fs
      .readdirSync(root)
      .filter(isSecretFile)
      .map((name) => path.join(root, name));
    const isFile = (file: string): boolean => fs.statSync(file, { throwIfNoEntry: false })?.isFile() ?? false;
    return [...new Set([...files, ...own])].filter(isFile).map((file) => ({
      file,
      standIn:
        TEMPLATE_ENDINGS.map((ending) => file + ending).find((template) =>
          fs.lstatSync(template, { throwIfNoEntry: false })?.isFile(),
        ) ?? this.#emptyFile,
    }));
  }
}
