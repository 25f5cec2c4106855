import { Semaphore } from './semaphore';

/** Runs tasks one at a time, in the order given. */
export class Mutex extends Semaphore {
  constructor() {
    super(1);
  }
}
