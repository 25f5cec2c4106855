import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

const CRASHES_ALLOWED = 2;

interface RunningStep {
  /** The same for the same step of the same list. */
  key: string;
  caption: string;
}

interface Stored {
  running: RunningStep[];
  /** How often each step has been running at a crash. */
  crashes: Record<string, number>;
}

export interface StepWatch extends Disposable {
  /** Throws for a step that has crashed Relevo too often. */
  enter(index: number): void;
}

/**
 * Keeps the running steps on disk, since a crash in Chromium gives no warning. The launcher starts Relevo again after one,
 * so the file goes by the launcher's process id and lasts as long as that command.
 */
export class CrashLog implements Disposable {
  /** Whether this process follows one that crashed. */
  readonly hasCrashed: boolean;
  /** The steps that were running then. */
  readonly suspects: string[];
  readonly #file: string;
  readonly #crashes: Stored['crashes'];
  readonly #running = new Map<symbol, RunningStep>();

  constructor(dataFolder: string, hasCrashed: boolean) {
    this.#file = path.join(dataFolder, `running-steps-${process.ppid}.json`);
    const { running, crashes }: Stored = (hasCrashed && this.#read()) || { running: [], crashes: {} };
    for (const { key } of running) crashes[key] = (crashes[key] ?? 0) + 1;
    this.hasCrashed = hasCrashed;
    this.suspects = running.map(({ caption }) => caption);
    this.#crashes = crashes;
    this.#write();
  }

  /** Names the steps that were running at the crash, in a sentence. */
  describeSuspects(): string | undefined {
    const [first, ...others] = this.suspects;
    if (others.length > 0) return `These steps were running: ${this.suspects.join('; ')}.`;
    return first && `This step was running: ${first}.`;
  }

  watch(captions: string[]): StepWatch {
    const id = Symbol('steps');
    // The app has other ports after a restart.
    const list = createHash('sha256').update(captions.join('\n').replaceAll(/:\d+/g, '')).digest('hex');
    return {
      enter: (index) => {
        const key = `${list}-${index}`;
        if ((this.#crashes[key] ?? 0) >= CRASHES_ALLOWED) {
          throw new Error(
            'Relevo has crashed twice at this step, so it is not tried again in this run. Reach the same result with other steps.',
          );
        }
        this.#running.set(id, { key, caption: captions[index] ?? '' });
        this.#write();
      },
      [Symbol.dispose]: () => {
        if (this.#running.delete(id)) this.#write();
      },
    };
  }

  [Symbol.dispose](): void {
    fs.rmSync(this.#file, { force: true });
  }

  #read(): Stored | undefined {
    try {
      return JSON.parse(fs.readFileSync(this.#file, 'utf8')) as Stored;
    } catch {
      // No step was running, or the crash came in the middle of a write.
      return undefined;
    }
  }

  #write(): void {
    const stored: Stored = { running: [...this.#running.values()], crashes: this.#crashes };
    if (stored.running.length + Object.keys(stored.crashes).length === 0) this[Symbol.dispose]();
    else fs.writeFileSync(this.#file, JSON.stringify(stored), { mode: 0o600 });
  }
}
