import { useEffect } from 'react';
import { APP_ACTIONS } from '#shared/app-actions';
import { usePush } from '../state/bridge';
import { matchesShortcut } from '../ui';
import { availableActions, runAction } from './app-actions';

function onKeyDown(event: KeyboardEvent): void {
  if (event.defaultPrevented) return;
  const name = availableActions().find((each) => {
    const { shortcut } = APP_ACTIONS[each];
    return shortcut && matchesShortcut(event, shortcut);
  });
  if (!name) return;
  // This also keeps the menu bar from doing it a second time.
  event.preventDefault();
  if (!event.repeat) runAction(name);
}

/** Keys pressed in this page are heard here. Those pressed in the browser pane arrive through the menu bar. */
export function useActionKeys(): void {
  usePush('app.action', runAction);
  useEffect(() => {
    window.addEventListener('keydown', onKeyDown);
    return () => window.removeEventListener('keydown', onKeyDown);
  }, []);
}
