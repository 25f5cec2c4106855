import { CircleCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SuiteFinding } from '#shared/suite';
import { Notice } from '../ui';

/** What the project's own tests say of a turn's work. */
export function SuiteRow({ finding: { status, text } }: { finding: SuiteFinding }): ReactNode {
  const look = status === 'passed' ? { icon: CircleCheck } : ({ tone: 'warning' } as const);
  return <Notice {...look}>{text.replaceAll('`', '')}</Notice>;
}
