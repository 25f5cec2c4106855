import { listeningAmong } from '../../shell/portable/ports';
import type { SystemProcess } from '../../shell/portable/process-table';
import { type Usage, usageByPid } from '../../shell/portable/process-usage';

/** These lie above what a process uses that only waits, on a timer or on files. */
const WORKING = { cpuShare: 0.02, ioBytesPerMs: 1 };
/** A server also works at answering the probes, so only heavy work counts. */
const SERVER_WORKING = { cpuShare: 0.25, ioBytesPerMs: Infinity };

/** Tells a start that is silently installing or compiling from one that is stuck. */
export class Activity {
  readonly #sampleMs: number;
  #sampledAt = Date.now();
  #usage = new Map<number, Usage>();

  constructor(sampleMs: number) {
    this.#sampleMs = sampleMs;
  }

  /** Whether the processes have worked since the last sample. False while the next is not due. */
  async hasWorked(processes: SystemProcess[]): Promise<boolean> {
    const elapsedMs = Date.now() - this.#sampledAt;
    if (elapsedMs < this.#sampleMs) return false;
    const before = this.#usage;
    this.#usage = await usageByPid(processes.map(({ pid }) => pid));
    this.#sampledAt = Date.now();
    const servers = (await listeningAmong(processes)).map(({ pid }) => pid);
    return [...this.#usage].some(([pid, { cpuMs, ioBytes }]) => {
      const former = before.get(pid) ?? { cpuMs: 0, ioBytes: 0 };
      const { cpuShare, ioBytesPerMs } = servers.includes(pid) ? SERVER_WORKING : WORKING;
      return (
        cpuMs - former.cpuMs > cpuShare * elapsedMs || ioBytes - former.ioBytes > ioBytesPerMs * elapsedMs
      );
    });
  }
}
