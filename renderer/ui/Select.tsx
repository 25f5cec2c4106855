import { Check, ChevronDown } from 'lucide-react';
import { Select as Primitive } from 'radix-ui';
import { useState, type ReactNode } from 'react';
import { useOverlay } from '../state/overlays';
import { Button } from './Button';
import styles from './Popups.module.css';

interface SelectProps<Value extends string> {
  /** The accessible name. */
  label: string;
  value: Value;
  options: readonly { value: Value; label: string; description?: string }[];
  onChange: (value: Value) => void;
  variant?: 'secondary' | 'ghost';
  size?: 'sm' | 'md';
  disabled?: boolean;
}

export function Select<Value extends string>(props: SelectProps<Value>): ReactNode {
  const { label, value, options, onChange, variant, size, disabled } = props;
  const [open, setOpen] = useState(false);
  useOverlay(open);
  return (
    <Primitive.Root value={value} onValueChange={onChange} onOpenChange={setOpen} disabled={disabled}>
      <Primitive.Trigger asChild aria-label={label}>
        <Button variant={variant} size={size} className={styles.selectTrigger}>
          <span className="truncate">{options.find((option) => option.value === value)?.label ?? value}</span>
          <ChevronDown className="muted" />
        </Button>
      </Primitive.Trigger>
      <Primitive.Portal>
        <Primitive.Content
          className={styles.popup}
          aria-label={label}
          position="popper"
          sideOffset={4}
          collisionPadding={8}
        >
          <Primitive.Viewport>
            {options.map((option) => (
              <Primitive.Item key={option.value} value={option.value} className={styles.item}>
                <span className={styles.itemLabel}>
                  <Primitive.ItemText>{option.label}</Primitive.ItemText>
                  {option.description && <span className={styles.hint}>{option.description}</span>}
                </span>
                <Primitive.ItemIndicator asChild>
                  <Check />
                </Primitive.ItemIndicator>
              </Primitive.Item>
            ))}
          </Primitive.Viewport>
        </Primitive.Content>
      </Primitive.Portal>
    </Primitive.Root>
  );
}
