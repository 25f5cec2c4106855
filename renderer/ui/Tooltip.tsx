import { Tooltip as Primitive } from 'radix-ui';
import { useRef, useState, type ReactElement, type ReactNode } from 'react';
import { Kbd } from './Feedback';
import styles from './Popups.module.css';

type Padding = Partial<Record<'top' | 'right' | 'bottom' | 'left', number>>;

/** The part of the window to keep out of, since a native view would cover whatever is drawn there. */
function paddingAroundNativeView(trigger: DOMRect): Padding {
  const view = document.querySelector('[data-native-view]')?.getBoundingClientRect();
  if (!view?.width) return {};
  if (trigger.right <= view.left) return { right: innerWidth - view.left };
  if (trigger.left >= view.right) return { left: view.right };
  return trigger.top < view.top ? { bottom: innerHeight - view.top } : { top: view.bottom };
}

interface TooltipProps {
  label: ReactNode;
  shortcut?: string;
  children: ReactElement;
}

export function Tooltip({ label, shortcut, children }: TooltipProps): ReactNode {
  const trigger = useRef<HTMLButtonElement>(null);
  const [padding, setPadding] = useState<Padding>();
  const measure = (open: boolean) => {
    if (open && trigger.current) setPadding(paddingAroundNativeView(trigger.current.getBoundingClientRect()));
  };
  return (
    <Primitive.Root onOpenChange={measure}>
      <Primitive.Trigger
        asChild
        ref={trigger}
        // Focus that a closing menu hands back after a click should not raise a tooltip.
        onFocus={(event) => !event.currentTarget.matches(':focus-visible') && event.preventDefault()}
      >
        {children}
      </Primitive.Trigger>
      <Primitive.Portal>
        <Primitive.Content className={styles.tooltip} side="bottom" sideOffset={4} collisionPadding={padding}>
          {label}
          {shortcut && <Kbd keys={shortcut} />}
        </Primitive.Content>
      </Primitive.Portal>
    </Primitive.Root>
  );
}
