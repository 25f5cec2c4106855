import { useState } from 'react';
import { errorMessage } from '#shared/error-message';
import { invoke } from '../state/bridge';
import { holdUsersFolder } from '../state/checkouts';
import { showPane } from '../state/layout';
import { showToast } from '../state/toasts';
import { formatCount } from '../ui';

export interface Replays {
  /** One feature's check or, with no key, all of them. `watches` shows the browser pane meanwhile. */
  start: (key?: string, watches?: boolean) => void;
  /** Why the last replay could not be held. */
  problem?: string;
  dismissProblem: () => void;
}

export function useReplays(project: string): Replays {
  const [problem, setProblem] = useState<string>();
  async function replay(key?: string, watches = false): Promise<void> {
    setProblem(undefined);
    if (watches) {
      holdUsersFolder(project, true);
      showPane('browser');
    }
    try {
      const tally = await invoke('features.replay', { project, key });
      const tone = tally?.failed ? 'danger' : 'success';
      if (tally && key) showToast(tally.failed > 0 ? 'The check failed.' : 'The check passed.', tone);
      else if (tally)
        showToast(`${formatCount(tally.passed, 'check')} passed, ${tally.failed} failed.`, tone);
    } catch (error) {
      setProblem(errorMessage(error));
    }
    if (watches) {
      showPane('features');
      holdUsersFolder(project, false);
    }
  }
  return {
    start: (key, watches) => void replay(key, watches),
    problem,
    dismissProblem: () => setProblem(undefined),
  };
}
