import type { ReactNode } from 'react';
import { Button } from './Button';
import { Dialog } from './Dialog';

interface ConfirmationProps {
  title: string;
  description: string;
  /** The label of the button that agrees. */
  action: string;
  isDanger?: boolean;
  onAgree: () => unknown;
  onClose: () => void;
}

export function Confirmation({ action, isDanger, onAgree, ...dialog }: ConfirmationProps): ReactNode {
  const agree = () => {
    dialog.onClose();
    onAgree();
  };
  const footer = (
    <>
      <Button onClick={dialog.onClose}>Cancel</Button>
      <Button variant={isDanger ? 'danger' : 'primary'} onClick={agree}>
        {action}
      </Button>
    </>
  );
  return <Dialog {...dialog} footer={footer} />;
}
