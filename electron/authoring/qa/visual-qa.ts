import type { Tool } from '../../tools/tool';
import type { Needs } from '../parts';
import { Recorder } from '../recording/recorder';
import { Rehearsals } from '../recording/rehearsals';
import { answerPicture } from './answer-picture';
import { Tester } from './tester';

type Parts = Needs<
  | 'root'
  | 'projectFolder'
  | 'workspace'
  | 'browser'
  | 'book'
  | 'baselines'
  | 'files'
  | 'ledger'
  | 'evidence'
  | 'phase'
  | 'host'
  | 'stage'
  | 'runner'
  | 'replayer'
  | 'prover'
  | 'probes'
  | 'secrets'
  | 'reviews'
>;

/** The ways in which the user adds to the list by looking: recording, judging screenshots and sending in a tester. */
export class VisualQa implements Disposable {
  readonly recorder: Recorder;
  readonly tester: Tester;
  readonly #parts: Parts;
  readonly #rehearsals: Rehearsals;

  constructor(parts: Parts, reviewerTools: () => Tool[]) {
    this.#parts = parts;
    this.#rehearsals = new Rehearsals(parts);
    this.recorder = new Recorder(parts, this.#rehearsals);
    this.tester = new Tester(parts, this.#rehearsals, reviewerTools);
  }

  answerPicture(answer: Parameters<typeof answerPicture>[0]): Promise<void> {
    return answerPicture(answer, this.#parts, this.#rehearsals);
  }

  [Symbol.dispose](): void {
    this.recorder[Symbol.dispose]();
  }
}
