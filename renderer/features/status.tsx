import {
  CircleCheck,
  CircleDashed,
  CircleHelp,
  CirclePause,
  CircleX,
  type LucideIcon,
  Waves,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { FeatureStatus } from '#shared/features';
import type { Tone } from '../ui';
import styles from './Features.module.css';

export const STATUSES: Record<
  FeatureStatus,
  { label: string; meaning: string; tone: Tone; icon: LucideIcon }
> = {
  failing: { label: 'Failing', meaning: 'No check has passed yet', tone: 'neutral', icon: CircleDashed },
  claimed: {
    label: 'Claimed',
    meaning: 'Marked as passing, with no check',
    tone: 'warning',
    icon: CircleHelp,
  },
  proven: {
    label: 'Proven',
    meaning: 'Its check passed when last replayed',
    tone: 'success',
    icon: CircleCheck,
  },
  regressed: {
    label: 'Regressed',
    meaning: 'Its check passed once, and now fails',
    tone: 'danger',
    icon: CircleX,
  },
  flaky: { label: 'Flaky', meaning: 'Its check passed only on a retry', tone: 'warning', icon: Waves },
  parked: { label: 'Parked', meaning: 'Set aside until you look at it', tone: 'accent', icon: CirclePause },
};

export function StatusIcon({ status }: { status: FeatureStatus }): ReactNode {
  const { icon: Icon, tone } = STATUSES[status];
  return <Icon className={styles.toned} data-tone={tone} />;
}
