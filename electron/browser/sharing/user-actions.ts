import { isDeepStrictEqual } from 'node:util';
import { describeStep, describeTarget } from '#shared/describe-step';
import type { Step } from '#shared/steps';
import { Emitter } from '../../support/emitter';
import { replaceSecrets, spellingsOf, TYPED_PASSWORD } from '../../support/redact';
import { clip } from '../clip';

const MAX_ACTIONS = 50;
const MAX_LINE_CHARS = 300;
/** Hiding a shorter password wherever its letters occur would garble the page. */
const MIN_CHARS_TO_HIDE_ANYWHERE = 4;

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

  get passwords(): string[] {
    return [...this.#passwords];
  }

  /** For a password that was typed elsewhere than in a field. */
  notePassword(password: string): void {
    if (password) this.#passwords.add(password);
  }

  /** A typed password can come back in a snapshot, an address, a log or a script's result. */
  hidePasswords(text: string): string {
    const { long = [], short = [] } = Object.groupBy(this.#passwords, ({ length }) =>
      length >= MIN_CHARS_TO_HIDE_ANYWHERE ? 'long' : 'short',
    );
    const secrets = long.map((value) => ({ value, placeholder: TYPED_PASSWORD }));
    const inFields = new Set(short.flatMap(spellingsOf));
    const safe = replaceSecrets(text, secrets);
    if (inFields.size === 0) return safe;
    return safe.replaceAll(/(textbox.*\]'?: )"?(.*?)"?$/gm, (line, field: string, value: string) =>
      inFields.has(value) ? field + TYPED_PASSWORD : line,
    );
  }
}
