import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net, { type AddressInfo } from 'node:net';
import { describe, expect, it, onTestFinished } from 'vitest';
import { Pty } from '../pty';
import { sandboxStatus } from '../sandbox';
import { openPrivateNetwork } from './private-network';

async function open() {
  const network = await openPrivateNetwork(process.env, async () => true);
  const { launcher } = await network.enter([]);
  const relay = `/proc/${/--target=(\d+)/.exec(launcher.join(' '))![1]}`;
  onTestFinished(() => network[Symbol.dispose]());
  return { network, launcher, relay };
}

describe.runIf(process.platform === 'linux' && (await sandboxStatus()).available)('a network’s relay', () => {
  it('ends when Relevo goes while a connection is being handed over', async () => {
    const outside = net.createServer().listen(0, '127.0.0.1');
    await once(outside, 'listening');
    onTestFinished(() => void outside.close());
    const { network, launcher, relay } = await open();
    const connect = `: <>/dev/tcp/127.0.0.1/${(outside.address() as AddressInfo).port}`;
    // This blocks, so that nothing here can take the connection.
    execFileSync(launcher[0]!, [...launcher.slice(1), 'bash', '-c', connect]);
    network[Symbol.dispose]();
    await expect.poll(() => fs.existsSync(relay), { timeout: 10_000 }).toBe(false);
  });

  it('does not hold Relevo’s terminals open', async () => {
    const terminal = await Pty.open({ program: 'cat', args: [], cwd: '/', env: process.env });
    onTestFinished(() => terminal.hangUp());
    const { relay } = await open();
    const files = fs.readdirSync(`${relay}/fd`).map((fd) => fs.readlinkSync(`${relay}/fd/${fd}`));
    expect(files.filter((file) => file.includes('ptmx'))).toEqual([]);
  });
});
