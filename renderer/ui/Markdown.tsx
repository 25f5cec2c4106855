import { memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { invoke } from '../state/bridge';
import { CodeBlock } from './CodeBlock';
import { splitBlocks } from './markdown-blocks';
import { Tooltip } from './Tooltip';
import styles from './Markdown.module.css';

/** Only web addresses are links, and they open outside, so that nothing can navigate the window. */
function Link({ href = '', children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!/^https?:\/\//i.test(href)) return children;
  return (
    <Tooltip label={href}>
      <a
        href={href}
        draggable={false}
        onAuxClick={(event) => event.preventDefault()}
        onClick={(event) => {
          event.preventDefault();
          void invoke('app.openExternal', { url: href });
        }}
      >
        {children}
      </a>
    </Tooltip>
  );
}

/** A reply's headings are not the window's, so they stay out of its outline. */
function Heading({ children }: { children?: ReactNode }): ReactNode {
  return <p className={styles.heading}>{children}</p>;
}

const COMPONENTS: Components = {
  a: Link,
  // Fetching an image would tell its server what the model put in the address.
  img: ({ src, alt }) => <Link href={src}>[image{alt && `: ${alt}`}]</Link>,
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label="Done" />,
  pre: ({ node }) => {
    const code = node?.children[0];
    if (code?.type !== 'element') return null;
    const text = code.children.map((child) => (child.type === 'text' ? child.value : '')).join('');
    const [className] = Array.isArray(code.properties.className) ? code.properties.className : [];
    return <CodeBlock code={text.trimEnd()} language={className?.toString().replace('language-', '')} />;
  },
  ...Object.fromEntries(['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((tag) => [tag, Heading])),
};
const PLUGINS = [remarkGfm];
const MAX_PARSED_CHARACTERS = 500_000;

/** When a reply ends it is drawn anew as a row, from the blocks that were parsed while it streamed. */
const parsed = new Map<string, ReactNode>();
let parsedCharacters = 0;

const Block = memo(function Block({ text }: { text: string }): ReactNode {
  return parse(text);
});

function parse(text: string): ReactNode {
  if (parsed.has(text)) return parsed.get(text);
  if (parsedCharacters > MAX_PARSED_CHARACTERS) {
    parsed.clear();
    parsedCharacters = 0;
  }
  const block = ReactMarkdown({ remarkPlugins: PLUGINS, components: COMPONENTS, children: text });
  parsed.set(text, block);
  parsedCharacters += text.length;
  return block;
}

/** HTML in the text is shown as text. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  return (
    <div className={styles.markdown}>
      {splitBlocks(text).map((block, index) => (
        <Block key={index} text={block} />
      ))}
    </div>
  );
});
