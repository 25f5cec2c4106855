import type { ReactNode } from 'react';
import { MAX_LANES } from '#shared/long-run';
import { Field, Segmented } from '../ui';

const COUNTS = Array.from({ length: MAX_LANES }, (_, index) => ({
  value: String(index + 1),
  label: index + 1,
}));

export function LaneCountField({
  count,
  onChange,
}: {
  count: number;
  onChange: (count: number) => void;
}): ReactNode {
  const hint =
    count === 1
      ? 'One session at a time, in a copy of your folder.'
      : `${count} sessions at once, each in its own copy. They share the limits.`;
  return (
    <Field inline isGroup label="Lanes" hint={hint}>
      <Segmented
        label="Lanes"
        value={String(count)}
        options={COUNTS}
        onChange={(value) => onChange(Number(value))}
      />
    </Field>
  );
}
