import { randomUUID } from 'node:crypto';
import { errorMessage } from '#shared/error-message';
import type { Access, Preview } from '#shared/permissions';
import type { Permissions } from '../../permissions/permissions';
import type { GatedTurn, TurnGate, TurnRuling } from '../../sessions/services';
import type { CallContext } from '../../tools/tool';
import type { Reviewer } from '../review/reviewer';
import advice from './broken.md?raw';
import { type Suite, type SuiteUse, WORK_OF_RUN } from './suite';

const REMINDERS = 2;
/** Programs that only look, with nothing that could redirect or chain. A wrong "no" costs only a run of the suite. */
const ONLY_LOOKS = /^\s*(ls|cat|head|tail|wc|grep|pwd|echo|git (status|log|diff|show))( [^;&|<>`$\n]*)?$/;

interface Parts {
  suite: Suite;
  permissions: Pick<Permissions, 'authorize'>;
  reviewer: Reviewer;
  /** The names of the tools that write only Relevo's own files. */
  featureTools: string[];
  reviews(): boolean;
}

const onlyLooks = (access: Access): boolean => access.kind === 'command' && ONLY_LOOKS.test(access.command);

/** Holds one turn to the project's tests: they run before its first change, and again once the model is done. */
export class SuiteGate implements TurnGate {
  readonly #parts: Parts;
  readonly #turn: GatedTurn;
  readonly #work: string;
  readonly #use: SuiteUse;
  /** The user is asked once a turn. */
  readonly #refusals = new Map<string, string | undefined>();
  #reminders = 0;
  #hasActed = false;

  constructor(parts: Parts, turn: GatedTurn, isOfRun: boolean) {
    this.#parts = parts;
    this.#turn = turn;
    this.#work = isOfRun ? WORK_OF_RUN : turn.sessionId;
    this.#use = { signal: turn.signal, refusal: (command) => this.#refusalOf(command) };
  }

  /** A new task is not blamed for the failure that the user has already been shown. */
  afterUserMessage(): void {
    this.#parts.suite.forgetIfFailed(this.#work);
  }

  async beforeChange({ tool, access }: { tool: string; access: Access[] }): Promise<void> {
    if (this.#parts.featureTools.includes(tool) || access.every(onlyLooks)) return;
    this.#hasActed = true;
    await this.#parts.suite.begin(this.#work, this.#use);
  }

  async afterWork(): Promise<TurnRuling> {
    const { suite } = this.#parts;
    const objection = await this.#approveScripts();
    // What the model did after a reminder may have fixed what no checkpoint shows, such as a missing package.
    const finding = await suite.judge(this.#work, this.#use, this.#reminders > 0 && this.#hasActed);
    this.#hasActed = false;
    if (finding?.status === 'broken' && this.#reminders++ < REMINDERS) {
      const output = objection ?? `The end of their output:\n${suite.state?.latest?.output}`;
      return { finding, reminder: [finding.text, output, advice.trim()].join('\n\n') };
    }
    this.#reminders = 0;
    // A run judges its session once more, after the last turn.
    if (this.#work === WORK_OF_RUN) return { finding };
    if (finding?.status === 'broken') suite.noteFailed(this.#work);
    else suite.forget(this.#work);
    return { finding };
  }

  async #refusalOf(command: string): Promise<string | undefined> {
    if (!this.#refusals.has(command)) {
      const text = `Run the project's tests, before this work and after it\n$ ${command}`;
      const refusal = await this.#ask([{ kind: 'command', command }], { kind: 'text', text });
      this.#refusals.set(command, refusal && `The mode and rules do not allow the command: ${refusal}`);
    }
    const refusal = this.#refusals.get(command);
    if (!refusal) this.#turn.showTesting();
    return refusal;
  }

  /** A changed test script needs the reviewer, if there is one, or else the user. Gives their objection. */
  async #approveScripts(): Promise<string | undefined> {
    const { suite, reviewer } = this.#parts;
    for (const { name, patch } of suite.unacceptedScripts(this.#work)) {
      const reason = `This changes what the project's test command runs.`;
      const text = `${reason} Approve only if the tests are as strict as before, or changed as the task demands.\n\n${patch}`;
      const objection = this.#parts.reviews()
        ? await reviewer.approve({ matter: name, text }, this.#call()).then(() => undefined, errorMessage)
        : await this.#ask([{ kind: 'consent', reason }], { kind: 'diff', path: name, patch });
      this.#turn.signal.throwIfAborted();
      if (objection) return objection;
    }
    suite.acceptScripts(this.#work);
    return undefined;
  }

  async #ask(access: Access[], preview: Preview): Promise<string | undefined> {
    const request = { ...this.#call(), tool: 'run_command', access, preview };
    const { allowed, detail = 'It was refused.' } = await this.#parts.permissions.authorize(request);
    return allowed ? undefined : detail;
  }

  /** Relevo's own request, in the shape of a call of the model's. */
  #call(): CallContext {
    const { sessionId, signal } = this.#turn;
    return {
      sessionId,
      signal,
      callId: `suite-${randomUUID()}`,
      seenFiles: { hashOf: () => undefined, isInWindow: () => false },
      authorize: async (access, preview) => {
        const refusal = await this.#ask(access, preview);
        if (refusal) throw new Error(refusal);
      },
    };
  }
}
