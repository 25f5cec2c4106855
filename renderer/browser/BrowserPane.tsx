import type { ReactNode } from 'react';
import { BrowserToolbar } from './BrowserToolbar';
import { PageSlot } from './PageSlot';
import { StatusBar } from './StatusBar';
import { TabStrip } from './TabStrip';
import { useBrowser } from './use-browser';
import styles from './Browser.module.css';

export function BrowserPane({ project }: { project: string }): ReactNode {
  const state = useBrowser('browser.state', project);
  if (!state) return null;
  const view = { project, state, tab: state.tabs.find(({ id }) => id === state.activeTab) };
  return (
    <div className={styles.pane} data-browser-pane>
      {state.tabs.length > 1 && <TabStrip {...view} />}
      <BrowserToolbar {...view} />
      <PageSlot {...view} />
      <StatusBar {...view} />
    </div>
  );
}
