// A network for confined commands, in which they reach each other and nothing else.
import { type ChildProcess, spawn, type StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import net from 'node:net';
import os from 'node:os';
import { unlessAborted } from '../../support/abort';
import { connectTo, join, LOOPBACK_ADDRESSES, type NetworkRule } from '../../support/connections';
import { Mutex } from '../../support/mutex';
import type { Environment } from '../environment';
import { withoutInheritedFiles } from '../inherited-files';
import { findBash } from '../portable/find-bash';
import { linuxListeningPorts, portsOf, PortTaken } from '../portable/ports';
import { outputOf, type SystemProcess } from '../portable/process-table';
import relaySource from './relay.cjs?raw';

/** What the sandbox needs to put a command in the network. */
export interface NetworkEntry {
  /** On Linux, the words that go before the sandbox's own command. */
  launcher: string[];
  /** On macOS, which has no namespaces, the only ports to which the command may connect. */
  ports: number[];
}

export interface PrivateNetwork extends Disposable {
  /** `ports` are those that the command is known to need. */
  enter(ports: number[]): Promise<NetworkEntry>;
  /** The ports on which these processes listen, which can then be reached from outside. Throws PortTaken. */
  publish(members: SystemProcess[]): Promise<number[]>;
  /** Lets out and in whatever has begun to listen, on either side. Gives the ports that are served inside. */
  publishAll(members: () => Promise<SystemProcess[]>): Promise<number[]>;
}

/** Throws, with the cause, where this system cannot make one. `allows` is asked about connections to the machine's ports. */
export async function openPrivateNetwork(env: Environment, allows: NetworkRule): Promise<PrivateNetwork> {
  if (process.platform === 'darwin') {
    return {
      enter: (ports) => Promise.resolve({ launcher: [], ports }),
      publish: portsOf,
      publishAll: async (members) => portsOf(await members()),
      [Symbol.dispose]() {},
    };
  }
  using owned = new DisposableStack();
  const network = owned.use(new NetworkNamespace(env, allows));
  const [program = '', ...args] = (await network.enter()).launcher;
  await outputOf(program, [...args, 'bwrap', '--unshare-user', '--ro-bind', '/', '/', 'true']);
  owned.move();
  return network;
}

/**
 * A port has the same number inside and outside. What listens inside is published outside, and what listens outside
 * is an exit inside, so a server that looks for a free port finds one that is free on both sides.
 */
class NetworkNamespace implements PrivateNetwork {
  readonly #relay: ChildProcess;
  readonly #ended = new AbortController();
  readonly #published = new Map<number, net.Server[]>();
  readonly #changes = new Mutex();
  #pid = 0;
  #exits: number[] = [];
  #onExitsSet?: (pid: number) => void;

  constructor({ NODE_OPTIONS: _options, ...env }: Environment, allows: NetworkRule) {
    // The packaged app cannot lend its own Node, so the relay runs on the user's.
    const args = ['--unshare-user', '--unshare-net', '--dev-bind', '/', '/', 'node', '-e', relaySource];
    const stdio: StdioOptions = ['pipe', 'ignore', 'pipe', 'ipc'];
    const relay = spawn(findBash(env), withoutInheritedFiles(['bwrap', ...args], stdio.length), {
      env,
      cwd: os.homedir(),
      stdio,
      detached: true,
    });
    this.#relay = relay;
    let complaint = '';
    relay.stderr?.setEncoding('utf8').on('data', (text: string) => (complaint += text));
    relay.on('error', () => undefined);
    relay.on('close', () => {
      const lacksNode = complaint.includes('execvp node');
      this.#ended.abort(
        new Error(lacksNode ? 'it needs Node.js on the PATH' : complaint.trim() || 'its relay ended'),
      );
    });
    relay.on('message', (message: { pid: number } | { port: number }, socket) => {
      if ('pid' in message) this.#onExitsSet?.(message.pid);
      else if (socket instanceof net.Socket) void letOut(socket, message.port, allows);
    });
  }

  enter(): Promise<NetworkEntry> {
    return this.#changes.run(async () => {
      await this.#setExits();
      const launcher = ['nsenter', `--target=${this.#pid}`, '--user', '--net', '--preserve-credentials'];
      return { launcher, ports: [] };
    });
  }

  publishAll(): Promise<number[]> {
    return this.#changes.run(async () => {
      const exitsBefore = this.#exits;
      const served = (await this.#setExits()).filter((port) => !exitsBefore.includes(port));
      for (const port of served)
        if (!this.#published.has(port)) await this.#listen(port).catch(() => undefined);
      return [...this.#published.keys()];
    });
  }

  publish(members: SystemProcess[]): Promise<number[]> {
    return this.#changes.run(async () => {
      const ports = await portsOf(members, this.#pid);
      for (const port of ports) if (!this.#published.has(port)) await this.#listen(port);
      return ports;
    });
  }

  [Symbol.dispose](): void {
    for (const port of this.#published.keys()) this.#withdraw(port);
    this.#relay.stdin?.destroy();
  }

  /** Gives the ports that were listened on inside. */
  async #setExits(): Promise<number[]> {
    const inside = this.#pid ? await linuxListeningPorts(this.#pid) : [];
    for (const port of this.#published.keys()) if (!inside.includes(port)) this.#withdraw(port);
    this.#exits = (await linuxListeningPorts()).filter((port) => !this.#published.has(port));
    const answered = new Promise<number>((resolve) => (this.#onExitsSet = resolve));
    this.#relay.send({ exits: this.#exits }, () => undefined);
    this.#pid = await unlessAborted(answered, this.#ended.signal);
    return inside;
  }

  /** On both loopback addresses, or `localhost` could lead to another program. */
  async #listen(port: number): Promise<void> {
    const servers: net.Server[] = [];
    this.#published.set(port, servers);
    for (const { address, family } of LOOPBACK_ADDRESSES) {
      const server = net.createServer({ pauseOnConnect: true }, (socket) => {
        // Node would keep listeners for each server whose sockets it hands over, for good.
        Reflect.deleteProperty(socket, 'server');
        this.#relay.send({ port }, socket, (error) => error && socket.destroy());
      });
      servers.push(server);
      await once(server.listen(port, address), 'listening').catch((error: NodeJS.ErrnoException) => {
        // A machine may have no IPv6.
        if (family === 6 && error.code !== 'EADDRINUSE') return;
        this.#withdraw(port);
        throw new PortTaken(port);
      });
    }
  }

  #withdraw(port: number): void {
    for (const server of this.#published.get(port) ?? []) server.close();
    this.#published.delete(port);
  }
}

async function letOut(socket: net.Socket, port: number, allows: NetworkRule): Promise<void> {
  const destination = { host: 'localhost', port };
  socket.allowHalfOpen = true;
  socket.setNoDelay().on('error', () => socket.destroy());
  if (await allows(destination)) join(socket, connectTo(destination));
  else socket.destroy();
}

/** The ports on which Relevo itself serves an app that it has given these variables. */
export function relevosPortsIn(env: Partial<Environment>): number[] {
  return [URL.parse(env.RELEVO_SMTP_URL ?? '')?.port, env.RELEVO_CLOCK_PORT, env.RELEVO_CODE_PORT]
    .map(Number)
    .filter(Boolean);
}
