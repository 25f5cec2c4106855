import { X } from 'lucide-react';
import { Dialog as Primitive } from 'radix-ui';
import { useState, type ReactNode } from 'react';
import { useOverlay } from '../state/overlays';
import { Button } from './Button';
import styles from './Popups.module.css';

interface DialogProps {
  title: string;
  description?: ReactNode;
  onClose: () => void;
  /** Buttons, the main one last. */
  footer?: ReactNode;
  /** `xl` fills the window, whatever it holds. */
  size?: 'sm' | 'md' | 'lg' | 'xl';
  children?: ReactNode;
}

/** Open for as long as it is mounted. The first control in it gets the focus. */
export function Dialog({
  title,
  description,
  onClose,
  footer,
  size = 'sm',
  children,
}: DialogProps): ReactNode {
  const [opener] = useState(document.activeElement);
  useOverlay(true);
  const returnFocus = (event: Event) => {
    event.preventDefault();
    if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
  };
  return (
    <Primitive.Root open onOpenChange={onClose}>
      <Primitive.Portal>
        <Primitive.Overlay className={styles.backdrop} />
        <Primitive.Content
          className={styles.dialog}
          data-size={size}
          onCloseAutoFocus={returnFocus}
          {...(description ? {} : { 'aria-describedby': undefined })}
        >
          <div className={styles.dialogHead}>
            <Primitive.Title className={styles.dialogTitle}>{title}</Primitive.Title>
            {description && <Primitive.Description className="muted">{description}</Primitive.Description>}
          </div>
          {children && <div className={styles.dialogBody}>{children}</div>}
          {footer && <div className={styles.dialogFooter}>{footer}</div>}
          <Primitive.Close asChild>
            <Button variant="ghost" icon={X} aria-label="Close" data-square className={styles.dialogClose} />
          </Primitive.Close>
        </Primitive.Content>
      </Primitive.Portal>
    </Primitive.Root>
  );
}
