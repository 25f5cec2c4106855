import { RadioGroup, Switch as SwitchPrimitive } from 'radix-ui';
import type { ComponentProps, ReactNode } from 'react';
import styles from './Fields.module.css';

/** Name it with `aria-label`, or put it in a Field. */
export function TextField(props: ComponentProps<'input'> & { mono?: boolean }): ReactNode {
  const { mono, className = '', ...rest } = props;
  return <input spellCheck={false} {...rest} className={`${styles.text} ${className}`} data-mono={mono} />;
}

/** Grows with its text. */
export function TextArea(props: ComponentProps<'textarea'> & { mono?: boolean }): ReactNode {
  const { mono, className = '', ...rest } = props;
  return <textarea {...rest} className={`${styles.text} ${className}`} data-mono={mono} />;
}

interface FieldProps {
  label: string;
  hint?: ReactNode;
  error?: string;
  /** Puts the control at the right of its label, as in a list of settings. */
  inline?: boolean;
  /** For a group of controls with a name of its own. A label would name and press the first of them. */
  isGroup?: boolean;
  children: ReactNode;
}

export function Field({ label, hint, error, inline, isGroup, children }: FieldProps): ReactNode {
  const Pair = isGroup ? 'div' : 'label';
  return (
    <div className={styles.field} data-inline={inline}>
      <Pair className={styles.pair}>
        <span className={styles.label}>{label}</span>
        {children}
      </Pair>
      {hint && !error && <p className={styles.hint}>{hint}</p>}
      {error && (
        <p className={styles.hint} role="alert">
          {error}
        </p>
      )}
    </div>
  );
}

interface SwitchProps {
  /** The accessible name. */
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
  disabled?: boolean;
}

export function Switch({ label, onChange, ...rest }: SwitchProps): ReactNode {
  return (
    <SwitchPrimitive.Root className={styles.switch} aria-label={label} onCheckedChange={onChange} {...rest}>
      <SwitchPrimitive.Thumb className={styles.thumb} />
    </SwitchPrimitive.Root>
  );
}

interface SegmentedProps<Value extends string> {
  /** The accessible name. */
  label: string;
  value: Value;
  options: readonly { value: Value; label: ReactNode }[];
  onChange: (value: Value) => void;
}

export function Segmented<Value extends string>(props: SegmentedProps<Value>): ReactNode {
  const { label, value, options, onChange } = props;
  return (
    <RadioGroup.Root className={styles.segmented} aria-label={label} value={value} onValueChange={onChange}>
      {options.map((option) => (
        <RadioGroup.Item key={option.value} value={option.value} className={styles.segment}>
          {option.label}
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
}
