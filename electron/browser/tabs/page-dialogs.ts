import type { EventEmitter } from 'node:events';
import type { WebContents } from 'electron';
import type { DialogAnswer, DialogInfo } from '#shared/browser';
import type { Devtools } from './devtools';
import type { Dialogs } from './dialogs';

interface DialogOpening {
  type: DialogInfo['kind'];
  message: string;
  url: string;
  defaultPrompt?: string;
}

/** Raises one tab's dialogs. It needs no Playwright, which cannot connect to a popup that a dialog blocks. */
export class PageDialogs {
  readonly #dialogs: Dialogs;
  readonly #devtools: Devtools;
  readonly #raised = new Set<number>();
  #blocking?: number;
  #silenced = false;

  constructor(contents: WebContents, devtools: Devtools, dialogs: Dialogs) {
    this.#dialogs = dialogs;
    this.#devtools = devtools;
    // Electron's private listener opens a native box that blocks the whole window. Without it the page still waits.
    (contents as EventEmitter).removeAllListeners('-run-dialog').on('-run-dialog', () => undefined);
    devtools.on<DialogOpening>('Page.javascriptDialogOpening', (opening, session) =>
      this.#onOpening(opening, session),
    );
    devtools.on('Page.javascriptDialogClosed', () => dialogs.withdraw(this.#blocking));
    contents.on('did-navigate', () => this.withdrawAll());
    contents.on('login', (event, { url }, { host, realm }, signIn) => {
      event.preventDefault();
      this.raise(
        { kind: 'sign-in', url, message: `${host} asks for a name and password${realm && ` (${realm})`}` },
        ({ accept, text = '' }) => {
          const [name, ...password] = text.split(':');
          if (accept) signIn(name, password.join(':'));
          else signIn();
        },
      );
    });
  }

  raise(dialog: Omit<DialogInfo, 'id' | 'repeated'>, respond: (answer: DialogAnswer) => void): number {
    const id = this.#dialogs.open(dialog, (answer) => {
      this.#raised.delete(id);
      respond(answer);
    });
    this.#raised.add(id);
    return id;
  }

  /** The page has gone, and its dialogs and their silencing with it. */
  withdrawAll(): void {
    this.#silenced = false;
    for (const id of this.#raised) this.#dialogs.withdraw(id);
    this.#raised.clear();
  }

  #onOpening({ type, message, url, defaultPrompt }: DialogOpening, session: string | undefined): void {
    // Electron settles this kind at once; Navigation asks about it.
    if (type === 'beforeunload') return;
    const respond = ({ accept, text = defaultPrompt }: DialogAnswer): void =>
      this.#devtools.post('Page.handleJavaScriptDialog', { accept, promptText: text }, session);
    if (this.#silenced) return respond({ accept: false });
    this.#blocking = this.raise({ kind: type, message, url, defaultText: defaultPrompt }, (answer) => {
      this.#silenced = answer.silence === true;
      respond(answer);
    });
  }
}
