import { Check, Copy } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button } from './Button';
import { HighlightedLine, useHighlight } from './highlight';
import { VisibleText } from './VisibleText';
import styles from './Code.module.css';

interface CodeBlockProps {
  code: string;
  /** A language's name or file extension. */
  language?: string;
  /** Past this height it scrolls. */
  maxHeightPx?: number;
  copyable?: boolean;
}

/** Wrapped text in the code font, with hidden characters made visible. */
export function CodeBlock({ code, language, maxHeightPx, copyable = true }: CodeBlockProps): ReactNode {
  const text = code.replaceAll('\r\n', '\n');
  const tokens = useHighlight(text, language);
  const [isCopied, setCopied] = useState(false);
  return (
    <div className={styles.block} onMouseLeave={() => setCopied(false)}>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- what scrolls must take the focus */}
      <pre style={{ maxHeight: maxHeightPx }} tabIndex={maxHeightPx ? 0 : undefined}>
        {tokens.length === 0 ? (
          <VisibleText text={text} />
        ) : (
          text.split('\n').map((line, index) => (
            <span key={index}>
              {index > 0 && '\n'}
              <HighlightedLine text={line} tokens={tokens[index]} />
            </span>
          ))
        )}
      </pre>
      <Button
        data-square
        hidden={!copyable}
        className={styles.copy}
        variant="secondary"
        size="sm"
        icon={isCopied ? Check : Copy}
        aria-label={isCopied ? 'Copied' : 'Copy'}
        title="Copy"
        onClick={() => void navigator.clipboard.writeText(code).then(() => setCopied(true))}
      />
    </div>
  );
}
