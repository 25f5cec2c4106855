import { once } from 'node:events';
import net from 'node:net';
import nodemailer from 'nodemailer';
import { expect, it, onTestFinished } from 'vitest';
import { Mailbox } from './mailbox';

const envelope = { from: 'app@example.com', to: 'Ana <ana@example.com>' };

async function open() {
  const mailbox = await Mailbox.open();
  onTestFinished(() => mailbox.close());
  return {
    mailbox,
    send: (mail, url = mailbox.url) => nodemailer.createTransport(url).sendMail({ ...envelope, ...mail }),
  };
}

/** Gives a function that sends a line and gives the answer. */
async function connect(mailbox: Mailbox) {
  const socket = net.connect(Number(new URL(mailbox.url).port), '127.0.0.1').setEncoding('utf8');
  onTestFinished(() => void socket.destroy());
  await once(socket, 'data');
  return async (line: string) => {
    socket.write(`${line}\r\n`);
    return String(await once(socket, 'data'));
  };
}

it('decodes what nodemailer sends, with a password or without', async () => {
  const { mailbox, send } = await open();
  const link = `http://localhost:3000/confirm?token=${'a1='.repeat(40)}&next=1`;
  const text = `Tu código: 123456 ✓ ${'and a long line '.repeat(9)}ends`;
  await send({ subject: 'Añadido 😀', text, textEncoding: 'quoted-printable', bcc: 'bo@example.com' });
  const html = `<title>Mail</title><style>p { color: red }</style><h1>Code a1b2</h1><table><tr><td>12<td>34</table><a href="${link.replace('&', '&amp;')}">Confirm</a>`;
  await send({ html }, mailbox.url.replace('//', '//user:secret@'));
  await send({ html, text: 'Plain', attachments: [{ filename: 'a.bin', content: Buffer.alloc(1000) }] });
  await send({ html, text: `Open ${link}` });
  expect(mailbox.mail[0]).toMatchObject({
    to: ['ana@example.com', 'bo@example.com'],
    subject: 'Añadido 😀',
    text,
  });
  expect(mailbox.mail.slice(1).map((mail) => mail.text.split(/\n+/))).toEqual([
    ['Code a1b2', '12', '34', 'Confirm', link],
    ['Plain', link],
    [`Open ${link}`],
  ]);
});

it('takes mail from a bare socket, but none that began before it was emptied', async () => {
  const { mailbox } = await open();
  const say = await connect(mailbox);
  await say('HELO app');
  for (const subject of ['Old', 'New']) {
    for (const line of ['MAIL FROM:<app@localhost>', 'RCPT TO:<ana@example.com>', 'DATA']) await say(line);
    if (subject === 'Old') mailbox.empty();
    expect(await say(`Subject: ${subject}\r\n\r\nCódigo 42\r\n.`)).toMatch(/^250/);
  }
  expect(mailbox.mail).toMatchObject([{ to: ['ana@example.com'], subject: 'New', text: 'Código 42' }]);
});

it('bounds what it keeps', async () => {
  const { mailbox, send } = await open();
  await expect(send({ raw: `${'x'.repeat(998)}\r\n`.repeat(27_000), envelope })).rejects.toThrow('552');
  await send({ text: 'word '.repeat(50_000) });
  expect(mailbox.mail.map(({ text }) => text.length)).toEqual([100_000]);

  const say = await connect(mailbox);
  await say('HELO app');
  for (let number = 1; number <= 501; number++) {
    for (const line of ['MAIL FROM:<>', 'RCPT TO:<ana@example.com>', 'DATA', `Subject: ${number}\r\n\r\n.`])
      await say(line);
  }
  expect([mailbox.mail.length, mailbox.mail[0].subject]).toEqual([500, '2']);
});
