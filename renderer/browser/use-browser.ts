import { useEffect, useState } from 'react';
import type { BrowserState, TabInfo } from '#shared/browser';
import type { CommandOutput } from '#shared/ipc/index';
import { invoke, usePush } from '../state/bridge';

/** The browser's state or its logs, kept current. Undefined for the moment before the first answer. */
export function useBrowser<Name extends 'browser.state' | 'browser.logs'>(
  name: Name,
  project: string,
): CommandOutput<Name> | undefined {
  const [value, setValue] = useState<unknown>();
  usePush(name, (push) => push.project === project && setValue(push.value));
  useEffect(() => {
    void invoke<'browser.state' | 'browser.logs'>(name, { project }).then(setValue);
  }, [name, project]);
  return value as CommandOutput<Name> | undefined;
}

/** What each part of the pane is drawn from. */
export interface BrowserView {
  project: string;
  state: BrowserState;
  /** The active one. */
  tab?: TabInfo;
}
