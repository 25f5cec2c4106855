import { create } from 'zustand';
import type * as Later from './later';

/** Empty until `loadLater` has finished. Suspense would hold the parts back for 300 ms. */
export const useLater = create<Partial<typeof Later>>(() => ({}));

export async function loadLater(): Promise<void> {
  useLater.setState({ ...(await import('./later')) });
}
