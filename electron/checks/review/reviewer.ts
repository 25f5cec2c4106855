import { z } from 'zod';
import type { Attachment } from '#shared/events';
import { type Approval, findingKindSchema } from '#shared/features';
import type { Children } from '../../subagents/children';
import { type CallContext, defineTool, type Tool } from '../../tools/tool';
import whichSteps from '../which-steps.md?raw';
import role from './reviewer.md?raw';

const instructions = `${role}\n${whichSteps}`;
const MAX_ROUNDS = 3;
const MAX_STEPS = 12;
const MAX_TOKENS = 120_000;
const MAX_REMEMBERED_MATTERS = 100;

export interface Case {
  /** What is being judged. Rounds are counted for each matter, in each session. */
  matter: string;
  text: string;
  attachments?: Attachment[];
}

/** The reviewer did not agree. */
export class Objection extends Error {}

/** A second model with a fresh context, which can read and browse and change nothing. */
export class Reviewer {
  readonly #children: Children;
  readonly #tools: () => Tool[];
  readonly #objections = new Map<string, string[]>();

  constructor(children: Children, tools: () => Tool[]) {
    this.#children = children;
    this.#tools = tools;
  }

  /** Throws an Objection unless the reviewer approves. */
  async approve({ matter, text, attachments }: Case, call: CallContext): Promise<Approval> {
    const id = `${call.sessionId} ${matter}`;
    const earlier = this.#objections.get(id) ?? [];
    if (earlier.length >= MAX_ROUNDS) throw new Objection(refusalText(earlier));

    const history = earlier.map((reason, round) => `Objection of round ${round + 1}: ${reason}`);
    const answer = await this.#ask([text, ...history].join('\n\n'), attachments, call);
    this.#objections.delete(id);
    const { approved, ...judgement } = answer;
    if (approved) return { by: 'reviewer', ...judgement };
    this.#objections.set(id, [...earlier, answer.reason]);
    for (const old of [...this.#objections.keys()].slice(0, -MAX_REMEMBERED_MATTERS))
      this.#objections.delete(old);
    throw new Objection(refusalText([...earlier, answer.reason]));
  }

  async #ask(text: string, attachments: Attachment[] | undefined, call: CallContext): Promise<Answer> {
    let answer: Answer | undefined;
    const verdict = defineTool({
      name: 'verdict',
      description:
        'Gives your decision and ends the review. `unproven`: the steps of the feature that an approved check leaves out. `cleared`: findings of Relevo that are mistaken.',
      input: answerSchema,
      prepare: (input) => ({
        access: [],
        run() {
          answer ??= input;
          return Promise.resolve({ text: 'Recorded.' });
        },
      }),
    });
    const limits = { maxSteps: MAX_STEPS, maxTokens: MAX_TOKENS, isDone: () => answer !== undefined };
    const tools = [...this.#tools(), verdict];
    const ending = await this.#children.run(
      { kind: 'review', instructions, text, attachments, tools, ...limits },
      call,
    );
    call.signal.throwIfAborted();
    return (
      answer ?? {
        approved: false,
        reason: `It gave no verdict, which counts as a refusal. It ended with: ${ending.text}`,
      }
    );
  }
}

const answerSchema = z.object({
  approved: z.boolean(),
  reason: z.string(),
  unproven: z.string().optional(),
  cleared: z.array(z.object({ kind: findingKindSchema, reason: z.string() })).optional(),
});
type Answer = z.infer<typeof answerSchema>;

function refusalText(objections: string[]): string {
  const left = MAX_ROUNDS - objections.length;
  const next =
    left > 0
      ? `Meet the objection and try again (${left} more ${left === 1 ? 'round' : 'rounds'} in this session).`
      : `That was the last of ${MAX_ROUNDS} rounds in this session. Stop trying: say what is left, or use park_feature.`;
  return `The reviewer did not approve: ${objections.at(-1)}\n${next}`;
}
