import { type BrowserContext, type Dialog, expect, type Page } from '@playwright/test';

interface Answer {
  /** Must occur in the dialog's text. */
  message?: string;
  /** The reply to a prompt. */
  text?: string;
  /** Dismisses the page's further dialogs, until it navigates. */
  silence?: boolean;
}

/** Say how to answer a dialog before the action that raises it. Any other dialog fails the test. */
export class Dialogs {
  readonly faults: string[] = [];
  readonly #awaited: (Answer & { accept: boolean })[] = [];
  readonly #silenced = new Set<Page>();
  #answering: Promise<unknown> = Promise.resolve();

  follow(context: BrowserContext): void {
    context.on('dialog', (dialog) => {
      // A page that has gone takes its dialog with it.
      this.#answering = this.#answer(dialog).catch(() => undefined);
    });
  }

  accept(answer: Answer = {}): void {
    this.#awaited.push({ ...answer, accept: true });
  }

  dismiss(answer: Answer = {}): void {
    this.#awaited.push({ ...answer, accept: false });
  }

  /** Waits until every announced dialog has come. */
  async answered(): Promise<void> {
    const options = { message: 'Dialogs that have not opened', intervals: [20] };
    await expect.poll(() => this.#awaited, options).toEqual([]);
    await this.#answering;
    expect(this.faults).toEqual([]);
  }

  /** As `answered`, for a navigation that never ends if a `beforeunload` dialog is dismissed. */
  async answeredDuring(navigation: Promise<unknown>): Promise<void> {
    navigation.catch(() => undefined);
    await this.answered();
  }

  #answer(dialog: Dialog): Promise<void> {
    const page = dialog.page();
    if (page && this.#silenced.has(page)) return dialog.dismiss();
    const answer = this.#awaited.shift();
    const seen = `the ${dialog.type()} ${JSON.stringify(dialog.message())}`;
    if (!answer) this.faults.push(`Nothing answered ${seen}.`);
    else if (!dialog.message().includes(answer.message ?? '')) {
      this.faults.push(`${JSON.stringify(answer.message)} does not occur in ${seen}.`);
    }
    if (page && answer?.silence) {
      this.#silenced.add(page);
      page.on('request', (request) => request.isNavigationRequest() && this.#silenced.delete(page));
    }
    return answer?.accept ? dialog.accept(answer.text ?? dialog.defaultValue()) : dialog.dismiss();
  }
}
