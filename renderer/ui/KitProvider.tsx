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
      {toasts.map(({ text, tone }) => (
        <div key={text} className={styles.toast} role={tone === 'success' ? undefined : 'alert'}>
          {tone === 'success' ? (
            <CircleCheck color="var(--success)" />
          ) : (
            <CircleAlert color={`var(--${tone})`} />
          )}
          <p>{text}</p>
          <IconButton icon={X} label="Dismiss" size="sm" onClick={() => dismissToast(text)} />
        </div>
      ))}
    </section>
  );
}
