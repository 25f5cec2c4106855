import type { ReactNode } from 'react';
import { Spacer } from '../ui';
import styles from './Context.module.css';

interface SectionProps {
  title: string;
  note?: string;
  action?: ReactNode;
  children: ReactNode;
}

export function Section({ title, note, action, children }: SectionProps): ReactNode {
  return (
    <section className={styles.section} aria-label={title}>
      <div className={styles.heading}>
        <h2>{title}</h2>
        <span className={`truncate ${styles.note}`}>{note}</span>
        <Spacer />
        {action}
      </div>
      {children}
    </section>
  );
}
