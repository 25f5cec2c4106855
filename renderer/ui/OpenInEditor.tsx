import { SquareArrowOutUpRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { invoke } from '../state/bridge';
import { activeCheckout } from '../state/checkouts';
import { IconButton } from './Button';

export function OpenInEditor(place: { project: string; path: string; line?: number }): ReactNode {
  return (
    <IconButton
      icon={SquareArrowOutUpRight}
      size="sm"
      label={`Open ${place.path} in your editor`}
      onClick={() => void invoke('app.openInEditor', { ...place, checkout: activeCheckout(place.project) })}
    />
  );
}
