import type { FormatCallback } from 'html-to-text';
import type { Mail } from '../../browser/portable/app-controls';

const MAX_TEXT_CHARACTERS = 100_000;
const MAX_SUBJECT_CHARACTERS = 1000;

/** The parser's own conversion would wrap lines and put headings in capitals, which changes a code. */
async function readHtml(html: string): Promise<{ text: string; links: string[] }> {
  const { convert } = await import('html-to-text');
  const links: string[] = [];
  const link: FormatCallback = (element, walk, builder) => {
    const { href } = element.attribs as { href?: string };
    if (href) links.push(href);
    walk(element.children, builder);
  };
  const blocks = ['h1', 'h2', 'h3', 'h4', 'h5', 'h6', 'td', 'th'];
  const text = convert(html, {
    wordwrap: false,
    formatters: { link },
    selectors: [
      { selector: 'a', format: 'link' },
      ...['img', 'title'].map((selector) => ({ selector, format: 'skip' })),
      ...blocks.map((selector) => ({ selector, format: 'block' })),
    ],
  });
  return { text, links };
}

/** A slice alone would keep the whole of a long text in memory. */
const clip = (text: string, length: number): string => Buffer.from(text.slice(0, length)).toString();

export async function readMail(message: Buffer): Promise<Omit<Mail, 'id' | 'to'>> {
  const { simpleParser } = await import('mailparser');
  const parsed = await simpleParser(message, {
    skipHtmlToText: true,
    skipTextToHtml: true,
    keepCidLinks: true,
  });
  const html = await readHtml(parsed.html || '');
  const text = clip(parsed.text?.trim() || html.text.trim(), MAX_TEXT_CHARACTERS);
  const words = new Set(text.split(/\s+/));
  const links = [...new Set(html.links)].filter((link) => !words.has(link));
  return {
    subject: clip(parsed.subject ?? '', MAX_SUBJECT_CHARACTERS),
    text: clip([text, ...links].join('\n'), 2 * MAX_TEXT_CHARACTERS),
  };
}
