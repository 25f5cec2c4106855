import type { ReactNode } from 'react';
import styles from './Code.module.css';

/** Control, formatting (bidirectional, zero-width) and separator characters, but not tab or line feed. */
const HIDDEN_CHARACTER = /((?![\t\n])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}])/u;

/** Text in which characters that could hide or reorder what it says are shown by their code. */
export function VisibleText({ text }: { text: string }): ReactNode {
  return text.split(HIDDEN_CHARACTER).map((piece, index) =>
    index % 2 === 0 ? (
      piece
    ) : (
      <span key={index} className={styles.hiddenCharacter}>
        U+{piece.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}
      </span>
    ),
  );
}
