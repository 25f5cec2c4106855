import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, MouseEvent, ReactNode } from 'react';
import { Spinner } from './Feedback';
import { Tooltip } from './Tooltip';
import styles from './Button.module.css';

interface ButtonProps extends ComponentProps<'button'> {
  variant?: 'primary' | 'secondary' | 'ghost' | 'danger';
  size?: 'sm' | 'md';
  icon?: LucideIcon;
  /** Shows a spinner and takes no clicks. */
  busy?: boolean;
}

export function Button(props: ButtonProps): ReactNode {
  const { variant = 'secondary', size = 'md', icon: Icon, busy, className = '', children, ...rest } = props;
  // The second half of a double click would do the thing twice, or land on what has taken the button's place.
  // A button with no words, such as Back, is meant to be pressed in quick succession.
  function onClick(event: MouseEvent<HTMLButtonElement>): void {
    if (event.detail > 1 && children !== undefined) event.preventDefault();
    else rest.onClick?.(event);
  }
  return (
    <button
      type="button"
      {...rest}
      onClick={onClick}
      className={`${styles.button} ${className}`}
      data-variant={variant}
      data-size={size}
      disabled={rest.disabled || busy}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

interface IconButtonProps extends Omit<ButtonProps, 'children'> {
  icon: LucideIcon;
  /** The tooltip and the accessible name. */
  label: string;
  shortcut?: string;
  /** Makes it a toggle. */
  pressed?: boolean;
}

export function IconButton({ label, shortcut, pressed, ...rest }: IconButtonProps): ReactNode {
  return (
    <Tooltip label={label} shortcut={shortcut}>
      <Button variant="ghost" aria-label={label} aria-pressed={pressed} data-square {...rest} />
    </Tooltip>
  );
}
