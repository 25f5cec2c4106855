// What the `match_screenshot` and `audit` steps find, and where baselines are kept.
import type { Size } from './browser';

export const BASELINES_FOLDER = '.relevo/baselines';
/** Phone, tablet and desktop. */
export const AUDIT_WIDTHS = [375, 768, 1280];
/** axe-core's other rules are advice, which well-made pages often pass over. */
export const AXE_TAGS = ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa'];

/** Fonts are drawn differently on each platform, so each has baselines of its own. */
export function baselinePath(name: string, { width, height }: Size, platform: string): string {
  return `${BASELINES_FOLDER}/${name}-${width}x${height}-${platform}.png`;
}

/** What the reviewer accepted. It stands in for the baseline beside it until the user has decided. */
export const provisionalPath = (baseline: string): string => baseline.replace(/\.png$/, '.provisional.png');
