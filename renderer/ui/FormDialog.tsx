import { type ComponentProps, type ReactNode, type SubmitEvent, useId } from 'react';
import { useAttempt } from '../state/attempt';
import { Button } from './Button';
import { Dialog } from './Dialog';
import { Notice } from './Feedback';
import styles from './Popups.module.css';

interface FormDialogProps extends Omit<ComponentProps<typeof Dialog>, 'footer'> {
  /** The label of the button that submits. */
  action: string;
  isIncomplete?: boolean;
  /** The dialog closes when this resolves, and shows the cause when it rejects. */
  onSubmit: (form: HTMLFormElement) => Promise<unknown>;
}

function bringIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}

export function FormDialog({
  action,
  isIncomplete,
  onSubmit,
  children,
  ...dialog
}: FormDialogProps): ReactNode {
  const form = useId();
  const { error, isBusy, attempt } = useAttempt();
  function submit(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const { currentTarget } = event;
    attempt(() => onSubmit(currentTarget).then(dialog.onClose));
  }
  const footer = (
    <>
      <Button onClick={dialog.onClose}>Cancel</Button>
      <Button variant="primary" type="submit" form={form} busy={isBusy} disabled={isIncomplete}>
        {action}
      </Button>
    </>
  );
  return (
    <Dialog {...dialog} footer={footer}>
      <form id={form} className={styles.form} onSubmit={submit}>
        {children}
        {error && (
          <div ref={bringIntoView}>
            <Notice tone="danger">{error}</Notice>
          </div>
        )}
      </form>
    </Dialog>
  );
}
