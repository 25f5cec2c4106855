// The system's processes: from /proc on Linux, from `ps` on macOS and from PowerShell on Windows.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { promisify } from 'node:util';

const MAX_LISTING_BYTES = 64 * 1024 ** 2;

export interface SystemProcess {
  pid: number;
  parent: number;
  /** The terminal session; on macOS, the process group. */
  session: number;
  /** With the pid, this tells a process from a later one that got the same number. */
  started: string;
  commandLine(): string;
  /** As one text. Empty where the system does not show it. */
  environment(): string;
}

export async function outputOf(program: string, args: string[]): Promise<string> {
  const options = { maxBuffer: MAX_LISTING_BYTES, windowsHide: true, env: { ...process.env, LC_ALL: 'C' } };
  return (await promisify(execFile)(program, args, options)).stdout;
}

/** Empty for a process that has just ended, or that belongs to another user. */
function readProc(pid: string, file: string): string {
  try {
    return fs.readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

function linuxProcess(pid: string): SystemProcess[] {
  const stat = readProc(pid, 'stat');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const [state, parent, , session] = fields;
  // A process whose first thread has ended shows as a zombie while the others still hold its ports.
  const hasEnded = !stat || (state === 'Z' && fields[17] === '1');
  if (hasEnded) return [];
  return [
    {
      pid: Number(pid),
      parent: Number(parent),
      session: Number(session),
      started: fields[19] ?? '',
      commandLine: () => readProc(pid, 'cmdline').replaceAll('\0', ' ').trim(),
      environment: () => readProc(pid, 'environ'),
    },
  ];
}

async function macProcesses(): Promise<SystemProcess[]> {
  const [listing, withEnvironment] = await Promise.all([
    outputOf('/bin/ps', ['-axww', '-o', 'pid=,ppid=,pgid=,state=,lstart=,command=']),
    outputOf('/bin/ps', ['-axwwE', '-o', 'pid=,command=']),
  ]);
  const environments = new Map(withEnvironment.split('\n').map((line) => [Number.parseInt(line), line]));
  const rows = listing.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* +(\w+ \w+ +\d+ [\d:]+ \d+) +(.*)$/gm);
  return Array.from(rows, ([, pid, parent, group, started = '', command = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    session: Number(group),
    started: started.replaceAll(/\W/g, ''),
    commandLine: () => command,
    environment: () => environments.get(Number(pid)) ?? '',
  }));
}

async function windowsProcesses(): Promise<SystemProcess[]> {
  const script =
    'Get-CimInstance Win32_Process | % { $_.ProcessId, $_.ParentProcessId, $_.CreationDate.Ticks, $_.CommandLine -join " " }';
  const listing = await outputOf('powershell.exe', ['-NoProfile', '-Command', script]);
  return Array.from(
    listing.matchAll(/^(\d+) (\d+) (\d+) (.*)$/gm),
    ([, pid, parent, started = '', command = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      session: Number(pid),
      started,
      commandLine: () => command,
      environment: () => '',
    }),
  );
}

export async function systemProcesses(): Promise<SystemProcess[]> {
  if (process.platform === 'darwin') return macProcesses();
  if (process.platform === 'win32') return windowsProcesses();
  return fs
    .readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap(linuxProcess);
}

/** The processes that `isRoot` picks, and all that descend from them. */
export function treesOf(all: SystemProcess[], isRoot: (each: SystemProcess) => boolean): SystemProcess[] {
  const children = Map.groupBy(all, (each) => each.parent);
  const found = new Set(all.filter(isRoot));
  for (const each of found) for (const child of children.get(each.pid) ?? []) found.add(child);
  return [...found];
}

export function signalAll(processes: SystemProcess[], signal: NodeJS.Signals): void {
  for (const { pid } of processes) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has ended meanwhile, or has become another user's.
    }
  }
}
