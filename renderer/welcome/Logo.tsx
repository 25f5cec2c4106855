import type { ReactNode } from 'react';

const ICON_URL = new URL('../../resources/icon.svg', import.meta.url).href;

export function Logo({ sizePx }: { sizePx: number }): ReactNode {
  return <img src={ICON_URL} alt="" width={sizePx} height={sizePx} draggable={false} />;
}
