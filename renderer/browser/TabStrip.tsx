import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { invoke } from '../state/bridge';
import { Button, Spinner } from '../ui';
import type { BrowserView } from './view';
import styles from './Browser.module.css';

export function TabStrip({ project, checkout, state }: BrowserView): ReactNode {
  return (
    <ul className={styles.tabs} aria-label="Browser tabs" inert={state.replaying}>
      {state.tabs.map(({ id, title, url, loading, isBlank }) => {
        const name = isBlank ? 'New tab' : title || url;
        return (
          <li key={id} data-current={id === state.activeTab}>
            <button
              type="button"
              aria-current={id === state.activeTab}
              onClick={() => void invoke('browser.showTab', { project, checkout, id })}
            >
              {loading && <Spinner />}
              <span className="truncate">{name}</span>
            </button>
            <Button
              variant="ghost"
              size="sm"
              icon={X}
              data-square
              aria-label={`Close ${name}`}
              onClick={() => void invoke('browser.closeTab', { project, checkout, id })}
            />
          </li>
        );
      })}
    </ul>
  );
}
