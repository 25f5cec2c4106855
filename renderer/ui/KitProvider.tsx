import { CircleAlert, CircleCheck, X } from 'lucide-react';
import { Tooltip } from 'radix-ui';
import type { ReactNode } from 'react';
import { dismissToast, useToasts } from '../state/toasts';
import { IconButton } from './Button';
import styles from './Popups.module.css';

const TOOLTIP_DELAY_MS = 500;

/** What the kit needs around it, once for the window. */
export function KitProvider({ children }: { children: ReactNode }): ReactNode {
  return (
    <Tooltip.Provider delayDuration={TOOLTIP_DELAY_MS} disableHoverableContent>
      {children}
      <Toasts />
    </Tooltip.Provider>
  );
}

function Toasts(): ReactNode {
  const toasts = useToasts();
  return (
    <section className={styles.toasts} aria-label="Notifications" aria-live="polite">
      {toasts.map(({ text, isError }) => (
        <div key={text} className={styles.toast} role={isError ? 'alert' : undefined}>
          {isError ? <CircleAlert color="var(--danger)" /> : <CircleCheck color="var(--success)" />}
          <p>{text}</p>
          <IconButton icon={X} label="Dismiss" size="sm" onClick={() => dismissToast(text)} />
        </div>
      ))}
    </section>
  );
}
