import { outputOf, readProc, windowsProgram } from './process-table';

/** What a process has used since it started. */
export interface Usage {
  cpuMs: number;
  /** Read and written. It stays 0 on macOS, whose `ps` does not tell. */
  ioBytes: number;
}

const LINUX_TICK_MS = 10;
const WINDOWS_TICKS_PER_MS = 10_000;

const sum = (numbers: string[]): number => numbers.reduce((total, each) => total + Number(each), 0);

/** Both figures include the children that have ended, so a build of many short compiler runs shows. */
function linuxUsage(pid: number): [number, Usage] {
  const stat = readProc(String(pid), 'stat');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const transferred = readProc(String(pid), 'io').match(/(?<=^[rw]char: )\d+/gm) ?? [];
  return [pid, { cpuMs: sum(fields.slice(11, 15)) * LINUX_TICK_MS, ioBytes: sum(transferred) }];
}

async function macUsage(): Promise<[number, Usage][]> {
  const rows = (await outputOf('/bin/ps', ['-axS', '-o', 'pid=,time='])).matchAll(
    /^ *(\d+) +(\d+):([\d.]+)/gm,
  );
  return Array.from(rows, ([, pid, minutes, seconds]) => [
    Number(pid),
    { cpuMs: (Number(minutes) * 60 + Number(seconds)) * 1000, ioBytes: 0 },
  ]);
}

async function windowsUsage(): Promise<[number, Usage][]> {
  const script =
    'Get-CimInstance Win32_Process | % { $_.ProcessId, ($_.KernelModeTime + $_.UserModeTime), ' +
    "($_.ReadTransferCount + $_.WriteTransferCount) -join ' ' }";
  const listing = await outputOf(windowsProgram('powershell'), ['-NoProfile', '-Command', script]);
  return Array.from(listing.matchAll(/^(\d+) (\d+) (\d+)/gm), ([, pid, ticks, bytes]) => [
    Number(pid),
    { cpuMs: Number(ticks) / WINDOWS_TICKS_PER_MS, ioBytes: Number(bytes) },
  ]);
}

export async function usageByPid(pids: number[]): Promise<Map<number, Usage>> {
  if (process.platform === 'linux') return new Map(pids.map(linuxUsage));
  const all = await (process.platform === 'darwin' ? macUsage() : windowsUsage());
  return new Map(all.filter(([pid]) => pids.includes(pid)));
}
