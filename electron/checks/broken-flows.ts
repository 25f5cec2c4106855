import type { Verdict } from '#shared/features';
import type { PlannedStep } from './expand';

const FAILED_CHECKS_TO_CONCLUDE = 2;

const openingOf = (plan: PlannedStep[], length: number): string => JSON.stringify(plan.slice(0, length));

/**
 * Once two checks have each failed twice in a flow that they open with, so would every check that opens the same way.
 * This spares hundreds of them from waiting on a login that is plainly broken.
 */
export class BrokenFlows {
  #suspects: { opening: string; length: number; verdict: Verdict; count: number }[] = [];

  /** Takes a check's final verdict. */
  note(plan: PlannedStep[], verdict: Verdict): void {
    const earlier = this.#suspectIn(plan);
    this.#suspects = this.#suspects.filter((suspect) => suspect !== earlier);
    const length = (verdict.failure?.index ?? -1) + 1;
    if (length === 0 || !plan.slice(0, length).every(({ flow }) => flow)) return;
    const count = earlier?.length === length ? earlier.count + 1 : 1;
    this.#suspects.push({ opening: openingOf(plan, length), length, verdict, count });
  }

  verdictFor(plan: PlannedStep[]): Verdict | undefined {
    const suspect = this.#suspectIn(plan);
    return suspect && suspect.count >= FAILED_CHECKS_TO_CONCLUDE
      ? { ...suspect.verdict, durationMs: 0 }
      : undefined;
  }

  #suspectIn(plan: PlannedStep[]) {
    return this.#suspects.find(({ opening, length }) => opening === openingOf(plan, length));
  }
}
