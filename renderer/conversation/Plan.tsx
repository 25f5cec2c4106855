import { Circle, CircleCheck, ListTodo } from 'lucide-react';
import type { ReactNode } from 'react';
import type { PlanItem } from '#shared/events';
import styles from './Rows.module.css';

export function PlanList({ plan }: { plan: PlanItem[] }): ReactNode {
  return (
    <ul className={styles.plan} aria-label="Plan">
      {plan.map(({ text, done }, index) => (
        <li key={index} data-done={done}>
          {done ? <CircleCheck /> : <Circle />}
          <span className="visually-hidden">{done ? 'Done: ' : 'To do: '}</span>
          {text}
        </li>
      ))}
    </ul>
  );
}

export function PlanCard({ plan }: { plan: PlanItem[] }): ReactNode {
  return (
    <div className={styles.card}>
      <p className={styles.cardTitle}>
        <ListTodo />
        Plan
        <span className={styles.cardNote}>
          {plan.filter(({ done }) => done).length} of {plan.length} done
        </span>
      </p>
      <PlanList plan={plan} />
    </div>
  );
}
