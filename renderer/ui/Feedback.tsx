import { CircleAlert, CircleCheck, Info, LoaderCircle, TriangleAlert, type LucideIcon } from 'lucide-react';
import { Progress } from 'radix-ui';
import type { ReactNode } from 'react';
import { shortcutLabel } from './shortcuts';
import styles from './Feedback.module.css';

export type Tone = 'neutral' | 'accent' | 'success' | 'warning' | 'danger';

const TONE_ICONS: Record<Tone, LucideIcon> = {
  neutral: Info,
  accent: Info,
  success: CircleCheck,
  warning: TriangleAlert,
  danger: CircleAlert,
};

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span className={styles.badge} data-tone={tone}>
      {children}
    </span>
  );
}

/** `keys` is a shortcut such as "Mod+Enter". */
export function Kbd({ keys }: { keys: string }): ReactNode {
  return <kbd className={styles.kbd}>{shortcutLabel(keys)}</kbd>;
}

/** Give a `label` unless text beside it says what is awaited. */
export function Spinner({ label }: { label?: string }): ReactNode {
  return <LoaderCircle className={styles.spinner} {...(label && { role: 'img', 'aria-label': label })} />;
}

interface ProgressBarProps {
  label: string;
  value: number;
  max?: number;
  tone?: Tone;
}

/** As wide as its container. */
export function ProgressBar({ label, value, max = 1, tone = 'accent' }: ProgressBarProps): ReactNode {
  const percent = max > 0 ? Math.min(100, (100 * value) / max) : 0;
  return (
    <Progress.Root className={styles.progress} aria-label={label} value={percent} data-tone={tone}>
      <Progress.Indicator style={{ width: `${percent}%` }} />
    </Progress.Root>
  );
}

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  /** What to do next. */
  children?: ReactNode;
  action?: ReactNode;
}

export function EmptyState({ icon: Icon, title, children, action }: EmptyStateProps): ReactNode {
  return (
    <div className={styles.empty}>
      <Icon />
      <p className={styles.emptyTitle}>{title}</p>
      {children && <div className={styles.emptyText}>{children}</div>}
      {action && <div className={styles.emptyAction}>{action}</div>}
    </div>
  );
}

interface NoticeProps {
  tone?: Tone;
  icon?: LucideIcon;
  title?: string;
  /** Buttons that give a way on. */
  actions?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone = 'neutral', icon, title, actions, children }: NoticeProps): ReactNode {
  const Icon = icon ?? TONE_ICONS[tone];
  return (
    <div className={styles.notice} data-tone={tone} role={tone === 'danger' ? 'alert' : undefined}>
      <Icon />
      <div className={styles.noticeBody}>
        <div className={styles.noticeText}>
          {title && <strong>{title}</strong>}
          {children}
        </div>
        {actions && <div className={styles.noticeActions}>{actions}</div>}
      </div>
    </div>
  );
}
