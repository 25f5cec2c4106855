import { ChevronRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import styles from './Fold.module.css';

interface FoldProps {
  /** The one line that is always shown. */
  summary: ReactNode;
  /** For a fold whose state must outlive it, as in a virtual list. */
  state?: [isOpen: boolean, setOpen: (isOpen: boolean) => void];
  /** A button at the end of that line, shown while it is pointed at or has the focus. */
  action?: ReactNode;
  /** Mounted only while open. */
  children: ReactNode;
}

export function Fold({ summary, state, action, children }: FoldProps): ReactNode {
  const ownState = useState(false);
  const [isOpen, setOpen] = state ?? ownState;
  return (
    <div>
      <div className={styles.line}>
        <button
          type="button"
          className={styles.summary}
          data-fold
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          {summary}
          <ChevronRight className={styles.chevron} />
        </button>
        {action && <span className={styles.action}>{action}</span>}
      </div>
      {isOpen && <div className={styles.body}>{children}</div>}
    </div>
  );
}
