import {
  CircleCheck,
  CircleDashed,
  CircleDotDashed,
  CircleHelp,
  CirclePause,
  CircleX,
  Contrast,
  type LucideIcon,
  PencilLine,
  Waves,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { Caveat, FeatureRow, FeatureStatus } from '#shared/features';
import type { Tone } from '../ui';
import styles from './Features.module.css';

/** A caveat is shown in place of the status that it qualifies. */
export type ShownStatus = FeatureStatus | Caveat;

export const shownStatusOf = ({ status, caveat }: Pick<FeatureRow, 'status' | 'caveat'>): ShownStatus =>
  status === 'partial' && caveat === 'unreplayed' ? status : (caveat ?? status);

export const STATUSES: Record<ShownStatus, { label: string; meaning: string; tone: Tone; icon: LucideIcon }> =
  {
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
    partial: {
      label: 'Partly proven',
      meaning: 'Its check passes, and does not show all of it',
      tone: 'warning',
      icon: Contrast,
    },
    regressed: {
      label: 'Regressed',
      meaning: 'Its check passed once, and now fails',
      tone: 'danger',
      icon: CircleX,
    },
    flaky: { label: 'Flaky', meaning: 'Its check passed only on a retry', tone: 'warning', icon: Waves },
    parked: { label: 'Parked', meaning: 'Set aside until you look at it', tone: 'accent', icon: CirclePause },
    parked_regression: {
      label: 'Regressed, parked',
      meaning: 'No session could fix it. Its check is still replayed',
      tone: 'danger',
      icon: CirclePause,
    },
    reworded: {
      label: 'Reworded',
      meaning: 'Say whether its check still covers it',
      tone: 'warning',
      icon: PencilLine,
    },
    unreplayed: {
      label: 'Not replayed',
      meaning: 'Marked as passing, with a check that has not run here',
      tone: 'neutral',
      icon: CircleDotDashed,
    },
  };

export function StatusIcon({ status }: { status: ShownStatus }): ReactNode {
  const { icon: Icon, tone } = STATUSES[status];
  return <Icon className={styles.toned} data-tone={tone} />;
}
