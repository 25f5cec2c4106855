import type { ChildRole } from '../../sessions/services';
import type { Needs } from '../parts';
import { Exploration } from '../qa/exploration';
import type { Tester } from '../qa/tester';
import { coverFeatureTool, newFlowTool } from './cover-tools';
import instructions from './cover.md?raw';

type Parts = Needs<
  | 'root'
  | 'browser'
  | 'book'
  | 'files'
  | 'ledger'
  | 'phase'
  | 'host'
  | 'stage'
  | 'runner'
  | 'replayer'
  | 'reviewer'
  | 'secrets'
  | 'trials'
  | 'reviews'
>;

const MAX_STEPS = 150;

/** "Cover this app": a tester that also writes a proven feature for each thing that works. */
export class Coverage {
  readonly exploration: Exploration;
  readonly #parts: Parts;
  readonly #tester: Tester;

  constructor(parts: Parts, tester: Tester) {
    this.#parts = parts;
    this.#tester = tester;
    this.exploration = new Exploration(parts, {
      kind: 'cover',
      title: 'Cover this app',
      task: 'Cover the whole app.',
      maxSteps: MAX_STEPS,
      briefing: () => tester.describeFindings(),
    });
  }

  /** What such a session is, also when the user writes in it later. */
  get role(): ChildRole {
    const { role } = this.#tester;
    const tools = [...role.tools, newFlowTool(this.#parts), coverFeatureTool(this.#parts)];
    return { ...role, instructions, tools };
  }
}
