import { isDeepStrictEqual } from 'node:util';
import { describeStep, describeTarget } from '#shared/describe-step';
import type { Step } from '#shared/steps';
import { Emitter } from '../../support/emitter';
import { clip } from '../clip';

const MAX_ACTIONS = 50;
const MAX_LINE_CHARS = 300;
/** Hiding a shorter password wherever its letters occur would garble the page. */
const MIN_CHARS_TO_HIDE_ANYWHERE = 4;
const HIDDEN = '[password]';

export interface UserAction {
  step: Step;
  /** The step's text went into a password field, and must be shown to nobody. */
  isPassword?: boolean;
}

/** Whether `next` makes `previous` redundant: more typing in a field, or the second half of a double click. */
function supersedes(next: Step, previous: Step): boolean {
  if (!('target' in next && 'target' in previous && isDeepStrictEqual(next.target, previous.target)))
    return false;
  if (next.action === 'fill') return previous.action === 'fill' || previous.action === 'click';
  return next.action === 'double_click' && previous.action === 'click';
}

/** What the user did in the page, as steps with lasting targets. */
export class UserActions {
  /** `replacesLast` is set when the action is a later state of the one before it. */
  readonly added = new Emitter<UserAction & { replacesLast: boolean }>();
  readonly #passwords = new Set<string>();
  #untold: UserAction[] = [];

  add(action: UserAction): void {
    const previous = this.#untold.at(-1);
    const replacesLast = previous !== undefined && supersedes(action.step, previous.step);
    if (replacesLast) {
      this.#untold.pop();
      if (previous.step.action === 'fill') this.#passwords.delete(previous.step.text);
    }
    if (action.isPassword && action.step.action === 'fill' && action.step.text)
      this.#passwords.add(action.step.text);
    this.#untold = [...this.#untold.slice(1 - MAX_ACTIONS), action];
    this.added.emit({ ...action, replacesLast });
  }

  /** One line for each action that the agent has not been told of. */
  takeUntold(): string[] {
    return this.#untold
      .splice(0)
      .map(({ step, isPassword }) =>
        isPassword && step.action === 'fill'
          ? `Type a password into ${describeTarget(step.target)}`
          : clip(describeStep(step), MAX_LINE_CHARS),
      );
  }

  /** A typed password can come back in a snapshot, an address, a log or a script's result. */
  hidePasswords(text: string): string {
    let safe = text;
    for (const password of [...this.#passwords].toSorted((a, b) => b.length - a.length)) {
      const inForm = new URLSearchParams({ '': password }).toString().slice(1);
      for (const form of new Set([
        password,
        JSON.stringify(password).slice(1, -1),
        encodeURIComponent(password.toWellFormed()),
        inForm,
      ])) {
        safe =
          password.length >= MIN_CHARS_TO_HIDE_ANYWHERE
            ? safe.replaceAll(form, HIDDEN)
            : safe.replaceAll(/(textbox.*\]'?: )"?(.*?)"?$/gm, (line, field: string, value) =>
                value === form ? field + HIDDEN : line,
              );
      }
    }
    return safe;
  }
}
