import type { EventEmitter } from 'node:events';
import type { WebContents } from 'electron';
import { Emitter } from '../../support/emitter';
import { ignore } from '../portable/time';

export interface DevtoolsEvent {
  method: string;
  params: unknown;
  /** Set for a frame or worker in another process. */
  session?: string;
}

/** A view's DevTools protocol, in memory. No port is opened, since any local process could use one. */
export class Devtools {
  readonly events = new Emitter<DevtoolsEvent>();
  readonly #contents: WebContents;
  readonly #frameSessions = new Set<string>();
  #isClosing = false;

  constructor(contents: WebContents) {
    this.#contents = contents;
    (contents as EventEmitter).once('close', () => (this.#isClosing = true));
    contents.debugger.on('message', (_event, method, params: unknown, session) => {
      this.events.emit({ method, params, session: session || undefined });
    });
    this.onFrameSession((session) => this.#frameSessions.add(session));
    this.on<{ sessionId: string }>('Target.detachedFromTarget', ({ sessionId }) =>
      this.#frameSessions.delete(sessionId),
    );
  }

  /** A page that closes itself is gone a moment before Electron says so, and picturing it then ends the whole app. */
  get isClosed(): boolean {
    return this.#isClosing || this.#contents.isDestroyed();
  }

  /**
   * Emulating a screen for a page that has no process ends the whole app. A crashed page has none, and nor at first
   * has a tab that opens without an opener, as that of a plain `target="_blank"` link does.
   */
  get hasRenderer(): boolean {
    const contents = this.#contents;
    if (this.isClosed || contents.isCrashed() || contents.getOSProcessId() === 0) return false;
    return Boolean(contents.opener) || contents.getURL() !== '';
  }

  /** Starts afresh: nothing that was enabled or injected before remains. */
  attach(): void {
    if (this.#contents.debugger.isAttached()) this.#contents.debugger.detach();
    this.#frameSessions.clear();
    this.#contents.debugger.attach();
  }

  async send<Result = unknown>(method: string, params: object = {}, session?: string): Promise<Result> {
    if (this.isClosed) throw new Error('The tab has closed.');
    return this.#contents.debugger.sendCommand(method, params, session);
  }

  /** For a command whose failure only means that the page has gone. */
  post(method: string, params: object = {}, session?: string): void {
    this.send(method, params, session).catch(ignore);
  }

  /** Resolves once the page has dealt with everything sent before. A blocked page never does. */
  async echo(): Promise<true> {
    await this.send('Runtime.evaluate', { expression: '0' }).catch(ignore);
    return true;
  }

  postToEveryFrame(method: string, params: object = {}): void {
    for (const session of [undefined, ...this.#frameSessions]) this.post(method, params, session);
  }

  on<Params>(method: string, listener: (params: Params, session: string | undefined) => void): Disposable {
    return this.events.on((event) => {
      if (event.method === method) listener(event.params as Params, event.session);
    });
  }

  onFrameSession(listener: (session: string) => void): Disposable {
    return this.on<{ sessionId: string; targetInfo: { type: string } }>(
      'Target.attachedToTarget',
      (target) => {
        if (target.targetInfo.type === 'iframe') listener(target.sessionId);
      },
    );
  }
}
