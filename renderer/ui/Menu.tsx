import { Check, type LucideIcon } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import { useState, type ReactElement, type ReactNode } from 'react';
import { useOverlay } from '../state/overlays';
import { Kbd } from './Feedback';
import styles from './Popups.module.css';

interface MenuProps {
  /** A Button or an IconButton. */
  trigger: ReactElement;
  align?: 'start' | 'end';
  children: ReactNode;
}

export function Menu({ trigger, align = 'start', children }: MenuProps): ReactNode {
  const [open, setOpen] = useState(false);
  useOverlay(open);
  return (
    <DropdownMenu.Root open={open} onOpenChange={setOpen} modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          className={styles.popup}
          align={align}
          sideOffset={4}
          collisionPadding={8}
          onCloseAutoFocus={keepFocusThatMoved}
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

/** An item may have put the focus somewhere, such as the message box. */
function keepFocusThatMoved(event: Event): void {
  if (document.activeElement !== document.body) event.preventDefault();
}

interface MenuItemProps {
  onSelect: () => void;
  icon?: LucideIcon;
  shortcut?: string;
  /** Muted text at the end of the row. */
  hint?: ReactNode;
  checked?: boolean;
  danger?: boolean;
  disabled?: boolean;
  children: ReactNode;
}

export function MenuItem(props: MenuItemProps): ReactNode {
  const { icon: Icon, shortcut, hint, checked, danger, children, ...rest } = props;
  const role = checked === undefined ? {} : { role: 'menuitemcheckbox', 'aria-checked': checked };
  return (
    <DropdownMenu.Item className={styles.item} data-danger={danger || undefined} {...role} {...rest}>
      {Icon && <Icon />}
      <span className={`truncate ${styles.itemLabel}`}>{children}</span>
      {hint && <span className={styles.hint}>{hint}</span>}
      {shortcut && <Kbd keys={shortcut} />}
      {checked && <Check />}
    </DropdownMenu.Item>
  );
}

export function MenuLabel({ children }: { children: ReactNode }): ReactNode {
  return <DropdownMenu.Label className={styles.groupLabel}>{children}</DropdownMenu.Label>;
}

export function MenuSeparator(): ReactNode {
  return <DropdownMenu.Separator className={styles.separator} />;
}
