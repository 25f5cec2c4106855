// A native view covers everything that the window draws, so it has to give way to menus and dialogs.
import { useLayoutEffect } from 'react';
import { create } from 'zustand';

const useOverlays = create(() => ({ count: 0 }));

/** Counts the component as an open overlay while `isOpen`. */
export function useOverlay(isOpen: boolean): void {
  useLayoutEffect(() => {
    if (!isOpen) return;
    useOverlays.setState(({ count }) => ({ count: count + 1 }));
    return () => useOverlays.setState(({ count }) => ({ count: count - 1 }));
  }, [isOpen]);
}

export function useOverlayOpen(): boolean {
  return useOverlays(({ count }) => count > 0);
}
