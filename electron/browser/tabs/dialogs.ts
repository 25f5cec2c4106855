import { describeDialog, type DialogAnswer, type DialogInfo } from '#shared/browser';
import { Emitter } from '../../support/emitter';
import { clip } from '../clip';
import type { Journal } from './journal';

const MAX_MESSAGE_CHARS = 4000;
const REPEATED_WITHIN_MS = 2000;
const MAX_HISTORY = 200;
const ASKS_FOR_PASSWORD =
  /pass ?(wor[dt]|phrase|code)|\b(pin|otp|2fa|token|secret)\b|(api|access|private) key|mot de passe|contraseña|kennwort|senha|пароль|密码|パスワード/i;

export interface DialogRecord {
  kind: DialogInfo['kind'];
  message: string;
  answered: boolean;
}

interface OpenDialog {
  info: DialogInfo;
  record: DialogRecord;
  respond(answer: DialogAnswer): void;
}

/** A prompt has no password field, so its wording has to tell. */
function passwordIn({ kind, message }: DialogInfo, { accept, text }: DialogAnswer): string | undefined {
  if (!accept || !text) return undefined;
  if (kind === 'sign-in') return text.slice(text.indexOf(':') + 1);
  return kind === 'prompt' && ASKS_FOR_PASSWORD.test(message) ? text : undefined;
}

/** The questions that a set of tabs is waiting on. The first answer wins. */
export class Dialogs {
  readonly answered = new Emitter<{ dialog: DialogInfo; answer: DialogAnswer; password?: string }>();
  history: DialogRecord[] = [];
  readonly #journal: Journal;
  readonly #changed: Emitter;
  #open: OpenDialog[] = [];
  #lastId = 0;
  #lastAnswerAtMs = 0;

  constructor(journal: Journal, changed: Emitter) {
    this.#journal = journal;
    this.#changed = changed;
  }

  get current(): DialogInfo | undefined {
    return this.#open[0]?.info;
  }

  open(dialog: Omit<DialogInfo, 'id' | 'repeated'>, respond: OpenDialog['respond']): number {
    const repeated = Date.now() - this.#lastAnswerAtMs < REPEATED_WITHIN_MS;
    const info = {
      ...dialog,
      message: clip(dialog.message, MAX_MESSAGE_CHARS),
      id: ++this.#lastId,
      repeated,
    };
    const record = { kind: info.kind, message: info.message, answered: false };
    if (this.history.length < MAX_HISTORY) this.history.push(record);
    this.#open.push({ info, record, respond });
    this.#changed.emit();
    return info.id;
  }

  /** False when the dialog is no longer open. */
  answer(id: number, answer: DialogAnswer, by: 'user' | 'agent'): boolean {
    const dialog = this.#take(id);
    if (!dialog) return false;
    dialog.record.answered = true;
    this.#lastAnswerAtMs = Date.now();
    const password = by === 'user' ? passwordIn(dialog.info, answer) : undefined;
    const hasReply = dialog.info.kind === 'prompt' && answer.accept && answer.text !== undefined;
    const reply = hasReply ? ` with ${password ? 'a password' : `"${answer.text}"`}` : '';
    const verdict = `${answer.accept ? 'accepted' : 'dismissed'} by the ${by}${reply}`;
    this.#journal.note(
      `Dialog ${describeDialog(dialog.info)}: ${verdict}${answer.silence ? ', and later ones silenced' : ''}.`,
    );
    this.answered.emit({ dialog: dialog.info, answer, password });
    dialog.respond(answer);
    this.#changed.emit();
    return true;
  }

  /** The next dialog has a cause of its own, and is no part of a flood. */
  endStreak(): void {
    this.#lastAnswerAtMs = 0;
  }

  /** For a dialog whose page has gone. */
  withdraw(id: number | undefined): void {
    const dialog = this.#take(id);
    if (!dialog) return;
    this.#journal.note(`Dialog ${describeDialog(dialog.info)}: closed unanswered.`);
    this.#changed.emit();
  }

  /** Dismisses whatever is open, and what would follow it, in order to leave the page. */
  abandon(): void {
    this.endStreak();
    for (const dialog of this.#open) {
      this.withdraw(dialog.info.id);
      dialog.respond({ accept: false, silence: true });
    }
  }

  #take(id: number | undefined): OpenDialog | undefined {
    const dialog = this.#open.find(({ info }) => info.id === id);
    this.#open = this.#open.filter((other) => other !== dialog);
    return dialog;
  }
}
