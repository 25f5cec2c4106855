// A list of choices that a text field steers, as in completion and search.
import { useId, useState, type KeyboardEvent, type ReactNode } from 'react';
import { TextField } from './Fields';
import styles from './Popups.module.css';

export interface Option {
  key: string;
  content: ReactNode;
  choose: () => void;
}

interface Steering {
  id: string;
  options: Option[];
  activeIndex: number;
  setActiveKey: (key: string | undefined) => void;
  /** To spread on the field. */
  fieldProps: { 'aria-controls'?: string; 'aria-activedescendant'?: string; 'aria-autocomplete': 'list' };
  /** Gives whether the key was the list's. */
  handleKey: (event: KeyboardEvent) => boolean;
}

export function useOptions(options: Option[]): Steering {
  const id = useId();
  const [activeKey, setActiveKey] = useState<string>();
  const activeIndex = Math.max(
    0,
    options.findIndex(({ key }) => key === activeKey),
  );

  function handleKey(event: KeyboardEvent): boolean {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (options.length === 0 || step === undefined || event.shiftKey || event.nativeEvent.isComposing)
      return false;
    event.preventDefault();
    const index = (activeIndex + step + options.length) % options.length;
    if (step === 0) options[index]?.choose();
    else setActiveKey(options[index]?.key);
    document.getElementById(`${id}-${index}`)?.scrollIntoView({ block: 'nearest' });
    return true;
  }

  const links = options.length > 0 && {
    'aria-controls': id,
    'aria-activedescendant': `${id}-${activeIndex}`,
  };
  return {
    id,
    options,
    activeIndex,
    setActiveKey,
    handleKey,
    fieldProps: { 'aria-autocomplete': 'list', ...links },
  };
}

interface OptionSearchProps {
  label: string;
  placeholder: string;
  steering: Steering;
  value: string;
  onChange: (value: string) => void;
}

/* oxlint-disable jsx-a11y/prefer-tag-over-role -- a select element cannot be steered from a field */
export function OptionSearch({ label, steering, onChange, ...rest }: OptionSearchProps): ReactNode {
  return (
    <TextField
      {...rest}
      {...steering.fieldProps}
      // oxlint-disable-next-line jsx-a11y/role-has-required-aria-props -- they are in fieldProps
      role="combobox"
      aria-expanded={steering.options.length > 0}
      aria-label={label}
      onChange={(event) => onChange(event.target.value)}
      onKeyDown={steering.handleKey}
    />
  );
}

export function OptionList({ label, steering }: { label: string; steering: Steering }): ReactNode {
  const { id, options, activeIndex, setActiveKey } = steering;
  if (options.length === 0) return null;
  return (
    <div id={id} role="listbox" aria-label={label} className={styles.options}>
      {options.map(({ key, content, choose }, index) => (
        <button
          key={key}
          id={`${id}-${index}`}
          type="button"
          role="option"
          tabIndex={-1}
          className={styles.item}
          aria-selected={index === activeIndex}
          onMouseMove={() => setActiveKey(key)}
          onMouseDown={(event) => event.preventDefault()}
          onClick={choose}
        >
          {content}
        </button>
      ))}
    </div>
  );
}
