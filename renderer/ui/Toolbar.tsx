import type { ReactNode } from 'react';
import styles from './Bars.module.css';

/** The row of controls at the top of a pane. */
export function Toolbar({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.bar}>{children}</div>;
}

/** Pushes what follows it to the end of a row. */
export function Spacer(): ReactNode {
  return <span className={styles.spacer} />;
}
