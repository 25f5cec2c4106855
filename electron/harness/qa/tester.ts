import type { QaState } from '#shared/recording';
import { Budget } from '../../agent/limits';
import type { ChildRole } from '../../sessions/services';
import type { Sessions } from '../../sessions/sessions';
import { Emitter } from '../../support/emitter';
import type { Tool } from '../../tools/tool';
import type { ProofParts } from '../assemble';
import type { Rehearsals } from '../recording/rehearsals';
import { startForUser } from '../recording/user-start';
import { FindingStore } from './finding-store';
import { reportFindingTool } from './report-finding';
import instructions from './tester.md?raw';

/** It also bounds a model whose price is not known. */
const MAX_STEPS = 60;
const MAX_LISTED_FEATURES = 80;
const TITLE = 'QA this app';

/** The reviewer as an exploratory tester, in a conversation of its own. */
export class Tester {
  readonly changed: Emitter;
  readonly #parts: ProofParts;
  readonly #rehearsals: Rehearsals;
  readonly #findings: FindingStore;
  readonly #reviewerTools: () => Tool[];
  #stop?: AbortController;
  #budget?: Budget;

  constructor(parts: ProofParts, rehearsals: Rehearsals, reviewerTools: () => Tool[]) {
    this.#parts = parts;
    this.#rehearsals = rehearsals;
    this.#reviewerTools = reviewerTools;
    this.#findings = new FindingStore(parts.projectFolder);
    this.changed = this.#findings.changed;
  }

  get state(): QaState {
    const running = this.#budget && { spentUsd: this.#budget.spentUsd, limitUsd: this.#budget.limitUsd };
    return { findings: this.#findings.all(), running };
  }

  /** What a QA session is, also when the user writes in it later. */
  get role(): ChildRole {
    const tools = [
      ...this.#reviewerTools(),
      reportFindingTool(this.#parts, this.#rehearsals, this.#findings),
    ];
    return { kind: 'review', instructions, workspace: `Folder: ${this.#parts.root}`, tools };
  }

  /** Starts the app, then the tester, and gives its session, unless it was stopped first. */
  async start(
    sessions: Sessions,
    request: { start?: string; focus: string; maxCostUsd: number },
  ): Promise<string | undefined> {
    if (sessions.isBusy)
      throw new Error('The tester needs the app and the browser to itself. Stop the running session first.');
    const { signal } = (this.#stop = new AbortController());
    const url = await startForUser(this.#parts, request.start, signal).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
    if (!url || signal.aborted) return undefined;
    const text = request.focus.trim() || 'Test the whole app.';
    const attachments = [{ label: 'The app and its features', text: this.#briefing(url) }];
    const budget = new Budget(request.maxCostUsd);
    const session = sessions.create({ kind: 'qa', title: TITLE });
    this.#parts.browser.handBack();
    const ending = session.send({ author: 'user', text, attachments }, { budget, maxSteps: MAX_STEPS });
    const spending = session.log.events.on(({ type }) => type === 'reply' && this.changed.emit());
    signal.addEventListener('abort', () => void session.stop());
    this.#budget = budget;
    this.changed.emit();
    void ending.then(() => {
      spending[Symbol.dispose]();
      this.#budget = this.#stop = undefined;
      this.changed.emit();
    });
    return session.id;
  }

  stop(): void {
    this.#stop?.abort();
  }

  async file(id: string): Promise<void> {
    const finding = this.#findings.all().find((one) => one.id === id);
    if (!finding) throw new Error('That finding has been filed or dismissed.');
    const { description, observed: note, steps, setup, rehearsal } = finding;
    await this.#rehearsals.file({ description, note, check: { steps, setup }, by: 'reviewer' }, rehearsal);
    this.dismiss(id);
  }

  dismiss(id: string): void {
    this.#findings.remove(id);
  }

  #briefing(url: string): string {
    const { book, files } = this.#parts;
    const features = book
      .entries()
      .slice(0, MAX_LISTED_FEATURES)
      .map(({ status, description }) => `- [${status}] ${description}`);
    const known = this.#findings.all().map(({ description }) => `- ${description}`);
    const { flowNames } = files.read();
    return [
      `The app is running at ${url}`,
      ...(flowNames.length > 0 ? [`Saved flows, for a \`use\` step: ${flowNames.join(', ')}`] : []),
      ...(features.length > 0 ? ['Features:', ...features] : []),
      ...(known.length > 0 ? ['Already reported:', ...known] : []),
    ].join('\n');
  }
}
