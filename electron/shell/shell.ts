import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorMessage } from '#shared/error-message';
import type { SandboxStatus } from '#shared/permissions';
import { type Destination, isOnThisMachine, type NetworkRule } from '../support/connections';
import { Emitter } from '../support/emitter';
import { Mutex } from '../support/mutex';
import { SetupError } from '../support/setup-error';
import { type Environment, NEVER_WAIT, userEnvironment, userShell } from './environment';
import { closeInheritedFiles } from './inherited-files';
import { COMMAND_VARIABLE, keeperScript, WINDOWS_SCRIPT } from './keeper';
import { ListedNetwork, type NetworkList } from './network/listed-network';
import { type NetworkEntry, openPrivateNetwork, type PrivateNetwork } from './network/private-network';
import { MARK_VARIABLE, markMaker } from './ownership';
import { findBash } from './portable/find-bash';
import { listeningAmong, portsOf } from './portable/ports';
import { type SystemProcess, systemProcesses } from './portable/process-table';
import { ProtectedPaths } from './protected-paths';
import { type Launch, Pty } from './pty';
import { confine, sandboxStatus } from './sandbox';
import { type Mask, type Places, sandboxPolicy, withoutCredentials } from './sandbox-policy';
import { ShellProcess } from './shell-process';
import { toolHomes } from './tool-homes';
import { UserTerminal } from './user-terminal';

export const CLOSE_LIMIT_MS = 2000;
export const MAX_LIVE_PROCESSES = 64;
/** A command travels in one variable, whose size the system bounds. */
const MAX_COMMAND_BYTES = process.platform === 'win32' ? 30_000 : 100_000;
const MAX_ENDED_PROCESSES_KEPT = 30;
const NO_LISTED_NETWORK =
  'The network cannot be listed here, so the user has to open it: under Actions, or with --network open.';

export interface StartOptions {
  command: string;
  owner: 'agent' | 'app';
  /** Whether it runs in the sandbox. Where there is none, starting it throws. */
  confined: boolean;
  env?: Environment;
  cwd?: string;
  /** Its tab's title. Default: the command. */
  label?: string;
  /** Existing folders that a confined command may write besides the usual ones, also inside the data folder. */
  writable?: string[];
  /** What a confined command is kept from besides. */
  isolation?: {
    network: NetworkEntry;
    masks: Mask[];
    /** Picks the variables of the user's environment that the command does not inherit. */
    withholds(name: string, value: string): boolean;
  };
}

interface ShellOptions extends Places {
  networkList?: NetworkList;
  /** Whether somebody is there to be asked. */
  isAttended?: boolean;
}

export interface PortHolder {
  pid: number;
  command: string;
  startedBy?: ShellProcess;
}

/** All the processes of one checkout: the agent's commands, the app under test and the user's terminals. */
export class Shell implements AsyncDisposable {
  /** A terminal has opened or closed, or a process has ended. */
  readonly changed = new Emitter();
  readonly started = new Emitter<ShellProcess>();
  /** The raw output of every process and terminal. */
  readonly output = new Emitter<{ id: number; text: string }>();
  readonly protectedPaths: ProtectedPaths;
  readonly listedNetwork?: ListedNetwork;

  readonly #places: ShellOptions;
  readonly #processes = new Map<number, ShellProcess>();
  readonly #terminals = new Map<number, UserTerminal>();
  readonly #disposal = new AbortController();
  /** Starts take turns, so that the limit holds and disposal misses none. */
  readonly #starts = new Mutex();
  readonly #environment: Promise<Environment>;
  #newMark?: () => string;
  #sandbox?: SandboxStatus;
  #lastId = 0;

  constructor(places: ShellOptions) {
    this.#places = places;
    this.protectedPaths = new ProtectedPaths(places);
    this.#environment = userEnvironment(this.#disposal.signal);
    const inside = (): ShellProcess[] =>
      this.processes().filter(({ network, isAlive }) => network && isAlive);
    this.listedNetwork =
      places.networkList &&
      new ListedNetwork({
        list: places.networkList,
        open: (allows) => this.openPrivateNetwork(allows, NO_LISTED_NETWORK),
        members: () => membersOf(inside()),
        isInUse: () => inside().length > 0,
      });
  }

  get isNetworkListed(): boolean {
    return this.#places.networkList?.isListed ?? false;
  }

  start(options: StartOptions): Promise<ShellProcess> {
    return this.#starts.run(async () => {
      const { command, owner, confined, label = command } = options;
      this.#checkRoom(options.cwd);
      checkCommand(command);
      if (confined) await this.#requireSandbox();
      this.#newMark ??= await markMaker(this.#places.dataFolder);
      const mark = this.#newMark();

      using holds = new DisposableStack();
      if (confined && owner === 'app') holds.use(this.protectedPaths.hold());
      const isShielded = confined && this.protectedPaths.areInPlace;
      const network = confined && !options.isolation && this.isNetworkListed ? this.listedNetwork : undefined;
      const pty = await Pty.open(await this.#launchOf(options, mark, network));
      const identity = { id: ++this.#lastId, command, label, owner, confined, isShielded, network };
      const started = new ShellProcess(
        { ...identity, isAttended: this.#places.isAttended ?? false },
        pty,
        mark,
      );
      this.#adopt(started, holds.move());
      return started;
    });
  }

  openTerminal(): Promise<UserTerminal> {
    return this.#starts.run(async () => {
      this.#checkRoom();
      const program = userShell();
      // On macOS every terminal is a login shell, and people's profiles count on that.
      const args = process.platform === 'darwin' ? ['-l'] : [];
      const env = { ...(await this.#environment), COLORTERM: 'truecolor' };
      const pty = await Pty.open({ program, args, cwd: this.#places.root, env });
      const terminal = new UserTerminal(++this.#lastId, program, pty);
      this.#terminals.set(terminal.id, terminal);
      pty.data.on((text) => this.output.emit({ id: terminal.id, text }));
      void pty.closed.then(() => {
        this.#terminals.delete(terminal.id);
        this.changed.emit();
      });
      this.changed.emit();
      return terminal;
    });
  }

  /** Throws a SetupError that says why this system cannot keep commands from the network. */
  async openPrivateNetwork(
    allows: NetworkRule,
    refusal = 'The app cannot be kept from the network.',
  ): Promise<PrivateNetwork> {
    if (!this.#sandbox?.available) this.#sandbox = await sandboxStatus();
    if (!this.#sandbox.available) throw new SetupError(`${refusal} ${this.#sandbox.explanation}`);
    return openPrivateNetwork(await this.#environment, allows).catch((error: unknown) => {
      const cause = errorMessage(error).trim().split('\n').at(-1);
      throw new SetupError(`${refusal} A private network did not start: ${cause}.`);
    });
  }

  process(id: number): ShellProcess | undefined {
    return this.#processes.get(id);
  }

  /** Those that are alive, and the latest of those that have ended. */
  processes(): ShellProcess[] {
    return [...this.#processes.values()];
  }

  terminals(): UserTerminal[] {
    return [...this.#terminals.values()];
  }

  /** Of the processes that this user may inspect, those that listen on `port`. */
  async listenersOn(port: number): Promise<PortHolder[]> {
    const all = await systemProcesses();
    return (await listeningAmong(all, port)).map((holder) => ({
      pid: holder.pid,
      command: holder.commandLine(),
      startedBy: this.processes().find((each) => each.membersAmong(all).includes(holder)),
    }));
  }

  async listeningPorts(process: ShellProcess): Promise<number[]> {
    const members = await membersOf([process]);
    return process.publishPorts?.(members) ?? portsOf(members);
  }

  /** Whether one of its commands listens there, be it one that began before the network was listed. */
  async serves(destination: Destination): Promise<boolean> {
    if (await this.listedNetwork?.serves(destination)) return true;
    const open = this.processes().filter(({ isAlive, network }) => isAlive && !network);
    if (open.length === 0 || !isOnThisMachine(destination)) return false;
    return (await portsOf(await membersOf(open))).includes(destination.port);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#disposal.abort(new Error('The project has been closed.'));
    await this.#starts.run(() =>
      Promise.all([...this.processes(), ...this.terminals()].map((each) => each.stop())),
    );
    // node-pty aborts the process if a terminal reports its end while Node shuts down.
    const closed = Promise.all(this.processes().map(({ ended }) => ended));
    await Promise.race([closed, sleep(CLOSE_LIMIT_MS, undefined, { ref: false })]);
    this.protectedPaths.release();
    this.listedNetwork?.[Symbol.dispose]();
  }

  #checkRoom(cwd = this.#places.root): void {
    this.#disposal.signal.throwIfAborted();
    if (!fs.existsSync(path.resolve(this.#places.root, cwd)))
      throw new Error(`The folder ${cwd} no longer exists.`);
    if (this.processes().filter((each) => each.isAlive).length + this.#terminals.size >= MAX_LIVE_PROCESSES) {
      throw new Error(`${MAX_LIVE_PROCESSES} processes are running, which is the limit. Stop one first.`);
    }
  }

  async #requireSandbox(): Promise<void> {
    if (!this.#sandbox?.available) this.#sandbox = await sandboxStatus();
    if (this.#sandbox.available) return;
    throw new SetupError(
      `${this.#sandbox.explanation} In auto mode, commands run without it only if the user agrees: in the Actions panel, or with --unconfined.`,
    );
  }

  async #launchOf(
    { command, confined, writable = [], isolation, ...options }: StartOptions,
    mark: string,
    network: ListedNetwork | undefined,
  ): Promise<Launch> {
    const inherited = Object.entries(await this.#environment);
    const base = Object.fromEntries(inherited.filter(([name, value]) => !isolation?.withholds(name, value)));
    const homes = confined ? toolHomes(command, this.#places.root, base) : undefined;
    const listed = await network?.enter(options.env ?? {});
    const env = {
      ...(confined ? withoutCredentials(base) : base),
      ...NEVER_WAIT,
      ...homes?.env,
      ...listed?.env,
      // It tells the agent's commits from the user's in the reflog.
      ...(options.owner === 'agent' && { GIT_REFLOG_ACTION: 'relevo-agent' }),
      ...options.env,
      [COMMAND_VARIABLE]: command,
      // The sandbox gets it too: one that is still starting when Relevo is killed does not end by itself.
      [MARK_VARIABLE]: mark,
    };
    const program = findBash(base);
    const cwd = path.resolve(this.#places.root, options.cwd ?? '.');
    if (process.platform === 'win32') return { program, args: ['-c', WINDOWS_SCRIPT], cwd, env };

    let script = keeperScript(mark);
    if (homes) {
      const policy = await sandboxPolicy(
        { ...this.#places, writable: [...writable, ...homes.writable] },
        base,
      );
      script = await confine(script, { ...policy, network: listed?.entry, ...isolation }, program);
    }
    const args = ['-c', `${closeInheritedFiles()}\n${script}`];
    return { program, args, cwd, env };
  }

  #adopt(started: ShellProcess, holds: Disposable): void {
    const ended = this.processes().filter((each) => !each.isAlive);
    for (const { id } of ended.slice(0, -MAX_ENDED_PROCESSES_KEPT)) this.#processes.delete(id);
    this.#processes.set(started.id, started);
    started.output.on((text) => this.output.emit({ id: started.id, text }));
    void started.ended.then(() => {
      holds[Symbol.dispose]();
      void started.network?.update();
      this.changed.emit();
    });
    this.started.emit(started);
  }
}

async function membersOf(commands: ShellProcess[]): Promise<SystemProcess[]> {
  const all = await systemProcesses();
  return commands.flatMap((command) => command.membersAmong(all));
}

function checkCommand(command: string): void {
  if (command.includes('\0')) throw new Error('A command cannot hold a NUL character.');
  if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) {
    throw new Error(
      `The command is over the limit of ${MAX_COMMAND_BYTES} bytes. Write it to a script and run that.`,
    );
  }
}
