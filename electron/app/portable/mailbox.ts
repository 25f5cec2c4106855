import type net from 'node:net';
import type { Readable } from 'node:stream';
import type { SMTPServer } from 'smtp-server';
import type { Mail } from '../../browser/portable/app-controls';
import { listenOn, portOfServer } from './addresses';
import { readMail } from './read-mail';

const MAX_MAILS = 500;
const MAX_CONNECTIONS = 100;
const MAX_MESSAGE_BYTES = 25 * 1024 ** 2;

/** Reads to the end in any case, since the sender waits for that. */
async function readBounded(stream: Readable): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes <= MAX_MESSAGE_BYTES) chunks.push(chunk);
  }
  if (bytes <= MAX_MESSAGE_BYTES) return Buffer.concat(chunks);
  throw Object.assign(new Error(`The message is over ${MAX_MESSAGE_BYTES} bytes.`), { responseCode: 552 });
}

/** An SMTP server on loopback that keeps the latest mail and delivers none. */
export class Mailbox {
  readonly url: string;
  readonly #listener: net.Server;
  readonly #sockets = new Set<net.Socket>();
  readonly #onChange?: (mail: readonly Mail[]) => void;
  /** The sessions whose present message began after the mailbox was last emptied. */
  #sending = new WeakSet<object>();
  #smtp?: Promise<SMTPServer>;
  #mail: readonly Mail[] = [];

  static async open(onChange?: (mail: readonly Mail[]) => void): Promise<Mailbox> {
    return new Mailbox(await listenOn(0), onChange);
  }

  private constructor(listener: net.Server, onChange?: (mail: readonly Mail[]) => void) {
    this.url = `smtp://127.0.0.1:${portOfServer(listener)}`;
    this.#onChange = onChange;
    this.#listener = listener.unref().on('connection', (socket) => this.#accept(socket));
    listener.maxConnections = MAX_CONNECTIONS;
  }

  get mail(): readonly Mail[] {
    return this.#mail;
  }

  empty(): void {
    this.#sending = new WeakSet();
    this.#keep([]);
  }

  close(): void {
    this.#listener.close();
    for (const socket of this.#sockets) socket.destroy();
    this.empty();
  }

  #keep(mail: readonly Mail[]): void {
    this.#mail = mail.slice(-MAX_MAILS);
    this.#onChange?.(this.#mail);
  }

  /** Most apps send no mail, so the libraries are loaded at the first connection. */
  #accept(socket: net.Socket): void {
    this.#sockets.add(socket);
    socket.on('close', () => this.#sockets.delete(socket)).on('error', () => socket.destroy());
    (this.#smtp ??= this.#createServer()).then(
      ({ server }) => socket.destroyed || server.emit('connection', socket),
      (error: Error) => socket.end(`421 ${error.message.split('\n')[0]}\r\n`),
    );
  }

  async #createServer(): Promise<SMTPServer> {
    const { SMTPServer } = await import('smtp-server');
    const server = new SMTPServer({
      authOptional: true,
      allowInsecureAuth: true,
      // A client would take up the offer, and then refuse the certificate.
      disabledCommands: ['STARTTLS'],
      disableReverseLookup: true,
      size: MAX_MESSAGE_BYTES,
      onAuth: ({ username }, _session, done) => done(null, { user: username || 'app' }),
      onMailFrom: (_address, session, done) => {
        this.#sending.add(session);
        done();
      },
      onData: (stream, session, done) => {
        const to = session.envelope.rcptTo.map(({ address }) => address);
        readBounded(stream)
          .then(readMail)
          .then((content) => {
            if (this.#sending.has(session))
              this.#keep([...this.#mail, { id: crypto.randomUUID(), to, ...content }]);
            done();
          }, done);
      },
    });
    // A client that hangs up harms only its own mail.
    return server.on('error', () => undefined);
  }
}
