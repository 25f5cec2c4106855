// The library's SandboxManager is one per process, and derives rules and placeholder files from Relevo's own
// working directory. Several projects are open at once, so each command goes to the platform's wrapper directly.
import os from 'node:os';
import { errorMessage } from '#shared/error-message';
import type { SandboxStatus } from '#shared/permissions';
import { unpacked } from '../support/unpacked';
import { outputOf } from './portable/process-table';
import type { SandboxPolicy } from './sandbox-policy';

const WHAT_IS_CONFINED =
  'Commands can write only in the project, temporary folders and package caches, and never to git hooks, ' +
  'git settings, the feature list or .relevo/. They cannot read SSH keys, cloud credentials or Relevo’s data. ' +
  'The network is not confined.';

/**
 * Each sandbox counts its processes from 1, so a lock file that a stopped server left would name a live one.
 * Only root may change that count, and only root needs to: its /proc is of no use for telling the two apart.
 */
const SCATTER_PROCESS_IDS = '{ echo $((RANDOM / 2 + 1000)) >/proc/sys/kernel/ns_last_pid; } 2>/dev/null';

const ANY_LOCAL_PORT = '(allow network-outbound (remote ip "localhost:*"))';

const quote = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;

/** Both wrappers take these lists as names on disk, whatever characters they hold. */
function restrictions(
  { writable, readOnly, hidden, readable = [], masks }: SandboxPolicy,
  devices: string[],
) {
  return {
    needsNetworkRestriction: false,
    maskedFileBinds: masks?.map(({ file, standIn }) => ({ realPath: file, fakePath: standIn })),
    readConfig: {
      denyOnly: [],
      literalDenyOnly: hidden,
      literalAllowWithinDeny: [...readable, ...writable].filter(isWithin(hidden)),
    },
    writeConfig: {
      allowOnly: devices,
      denyWithinAllow: [],
      literalAllowOnly: writable,
      literalDenyWithinAllow: readOnly,
    },
  };
}

function isWithin(folders: string[]): (file: string) => boolean {
  return (file) => folders.some((folder) => file.startsWith(`${folder}/`));
}

async function confineOnLinux(script: string, policy: SandboxPolicy, bash: string): Promise<string> {
  const linux = await import('@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js');
  const seccomp = await import('@anthropic-ai/sandbox-runtime/dist/sandbox/generate-seccomp-filter.js');
  const helper = await seccomp.getApplySeccompBinaryPathAsync();
  const rules = restrictions(policy, []);
  const wrapped = await linux.wrapCommandWithSandboxLinux({
    ...rules,
    // Despite its name, this flag only leaves out the rules that come from the working directory.
    writeConfig: { ...rules.writeConfig, allowByDefault: true },
    command: `${SCATTER_PROCESS_IDS}; exec env --default-signal=INT,QUIT ${quote(bash)} -c ${quote(script)}`,
    binShell: bash,
    seccompConfig: helper ? { applyPath: unpacked(helper) } : undefined,
  });
  // A new session would cut the command off from its terminal, which it shares with nobody. On that
  // terminal Ctrl-C reaches bubblewrap too, which must outlast it.
  const launcher = policy.network?.launcher.map(quote).join(' ') ?? '';
  return `trap '' INT QUIT; exec ${launcher} ${wrapped.replace(' --new-session ', ' ')}`;
}

async function confineOnMac(script: string, policy: SandboxPolicy, bash: string): Promise<string> {
  const mac = await import('@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js');
  const rules = restrictions(policy, ['/dev/stdout', '/dev/stderr', '/dev/null', '/dev/tty']);
  const network = policy.network && {
    needsNetworkRestriction: true,
    allowLocalBinding: true,
    allowLocalPorts: policy.network.ports,
  };
  const options = { ...rules, ...network, command: script, binShell: bash, allowPty: true };
  // With the right to listen, the library also gives the right to connect to every port of the machine.
  return `exec ${mac.wrapCommandWithSandboxMacOS(options).replace(ANY_LOCAL_PORT, '')}`;
}

/** A bash script that runs `script` in the sandbox. */
export function confine(script: string, policy: SandboxPolicy, bash: string): Promise<string> {
  return (process.platform === 'darwin' ? confineOnMac : confineOnLinux)(script, policy, bash);
}

function unavailable(cause: string): SandboxStatus {
  return { available: false, explanation: `There is no sandbox here: ${cause}` };
}

/** Finds out by confining a command, since an installed bubblewrap may still lack the right to run. */
export async function sandboxStatus(): Promise<SandboxStatus> {
  if (process.platform === 'win32') return unavailable('Relevo has none for Windows.');
  try {
    const script = await confine('true', { writable: [os.tmpdir()], readOnly: [], hidden: [] }, 'bash');
    await outputOf('bash', ['-c', script]);
    // The library goes on without its filter on a processor for which it has none.
    const blocksSockets = process.platform === 'linux' && script.includes('apply-seccomp');
    const sockets = `Unix sockets, such as Docker’s, are ${blocksSockets ? 'blocked' : 'open'}.`;
    return { available: true, explanation: `${WHAT_IS_CONFINED} ${sockets}` };
  } catch (error) {
    const cause = errorMessage(error).trim().split('\n').at(-1) ?? '';
    const isMissing = /bwrap: not found/.test(cause);
    return unavailable(
      isMissing ? 'bubblewrap is not installed (package “bubblewrap”).' : `it did not start (${cause}).`,
    );
  }
}
