import { fromVersion1, mapStrings } from '#shared/placeholders';
import { isAssertion } from '#shared/step-table';
import { MAX_STEPS, type Step } from '#shared/steps';
import type { FedStep } from '../../browser/recorder/step-feed';
import { needsContent } from '../../checks/rules';

/** Secrets reach the app as variables, so the name must be one that it does not read. */
const SECRET_NAME = 'RECORDED_PASSWORD';
const MIN_CHARS_TO_HIDE_ANYWHERE = 4;

const placeholderOf = (name: string): string => `{{env.${name}}}`;

/** The steps of a recording. A typed password is kept beside them, and only its placeholder is in them. */
export class Draft {
  steps: Step[] = [];
  /** The passwords that the project has no secret for yet, by the name that each will get. */
  readonly #passwords = new Map<string, string>();
  readonly #known: Record<string, string>;
  readonly #origin: string;

  constructor(frontPage: string, knownSecrets: Record<string, string>) {
    this.#origin = new URL(frontPage).origin;
    this.#known = knownSecrets;
  }

  /** Those that the steps still use. */
  get newSecrets(): [name: string, value: string][] {
    const text = JSON.stringify(this.steps);
    return [...this.#passwords].filter(([name]) => text.includes(placeholderOf(name)));
  }

  take({ step, isPassword, replacesLast }: FedStep): void {
    const kept = replacesLast ? this.steps.slice(0, -1) : this.steps;
    if (kept.length >= MAX_STEPS) return;
    this.steps = kept;
    const hasSecret = isPassword && 'text' in step && step.text;
    const safe = hasSecret ? { ...step, text: placeholderOf(this.#nameFor(hasSecret)) } : this.#lasting(step);
    // A `{{name}}` that the user typed or the page shows is text.
    this.steps = [...kept, ...this.#waitBefore(safe), mapStrings(safe, (text) => fromVersion1(text))];
  }

  /** Puts the placeholder wherever a page shows a typed password. */
  hide(text: string): string {
    return this.newSecrets
      .filter(([, value]) => value.length >= MIN_CHARS_TO_HIDE_ANYWHERE)
      .reduce((safe, [name, value]) => safe.replaceAll(value, placeholderOf(name)), text);
  }

  /** "It should be gone" also holds of an empty page, so the check first expects the thing that the user began with. */
  anchor(): void {
    if (!this.steps.some(isAssertion) || this.steps.some(needsContent)) return;
    const at = this.steps.findIndex((step) => 'target' in step && step.target && !isAssertion(step));
    const first = this.steps[at];
    const previous = this.steps[at - 1];
    if (!first || !('target' in first) || (previous?.action === 'expect' && previous.visible)) return;
    this.steps = this.steps.toSpliced(at, 0, { action: 'expect', target: first.target, visible: true });
  }

  /** What should be absent is absent at once, before a slow answer brings it. A snapshot waits for the page to settle. */
  #waitBefore(step: Step): Step[] {
    return step.action === 'expect' && (step.visible === false || step.count === 0)
      ? [{ action: 'snapshot' }]
      : [];
  }

  #lasting(step: Step): Step {
    if (step.action === 'fill') return { ...step, text: this.hide(step.text) };
    if (step.action === 'dialog' && step.message) return { ...step, message: this.hide(step.message) };
    if (step.action !== 'goto') return step;
    const isOnApp = URL.parse(step.url)?.origin === this.#origin;
    return { ...step, url: this.hide(isOnApp ? step.url.slice(this.#origin.length) : step.url) };
  }

  #nameFor(password: string): string {
    const taken = new Map([...Object.entries(this.#known), ...this.newSecrets]);
    const same = [...taken].find(([, value]) => value === password)?.[0];
    if (same) return same;
    let name = SECRET_NAME;
    for (let count = 2; taken.has(name); count++) name = `${SECRET_NAME}_${count}`;
    this.#passwords.set(name, password);
    return name;
  }
}
