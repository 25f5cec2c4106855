import { useEffect, useState } from 'react';
import type { ChangeList, Range } from '#shared/ipc/changes';
import { invoke, usePush, useQuery } from '../state/bridge';
import { usePaneShown } from '../state/layout';
import { useActiveView } from '../state/session-views';

const MOVES_FILES = new Set(['checkpoint', 'rewound', 'turn_ended']);
const POLL_MS = 1000;
/** In a large project, the pause is this many times as long as the look took. */
const PAUSE_FACTOR = 10;

interface Changes {
  /** Missing until the answer for this very range has come. */
  list?: ChangeList;
  error?: string;
  /** Differs whenever the files may have. */
  version: string;
  refresh: () => void;
}

/** Follows the files on disk, which a terminal or an editor changes with no word to Relevo. */
function useStamp(project: string, checkout: string, from: string | undefined, isOn: boolean): string {
  const [stamp, setStamp] = useState('');
  useEffect(() => {
    let isCurrent = isOn;
    async function follow(): Promise<void> {
      while (isCurrent) {
        const startedAtMs = Date.now();
        // A failure shows when the list is read.
        if (!document.hidden)
          setStamp(await invoke('changes.stamp', { project, checkout, range: { from } }).catch(() => ''));
        const pauseMs = Math.max(POLL_MS, (Date.now() - startedAtMs) * PAUSE_FACTOR);
        await new Promise((resolve) => setTimeout(resolve, pauseMs));
      }
    }
    void follow();
    return () => {
      isCurrent = false;
    };
  }, [project, checkout, from, isOn]);
  return stamp;
}

/** The changes in a range, read again whenever the files change while the pane is shown. */
export function useChanges(project: string, checkout: string, range: Range | undefined): Changes {
  const isShown = usePaneShown('changes');
  const lastMove = useActiveView(
    project,
    ({ log }) => log.findLast(({ type }) => MOVES_FILES.has(type))?.seq,
  );
  const [refreshes, setRefreshes] = useState(0);
  const refresh = () => setRefreshes((count) => count + 1);
  useEffect(() => {
    const onFocus = () => setRefreshes((count) => count + 1);
    window.addEventListener('focus', onFocus);
    return () => window.removeEventListener('focus', onFocus);
  }, []);

  usePush('history.changed', refresh);
  const stamp = useStamp(project, checkout, range?.from, isShown && range !== undefined && !range.to);

  const version = `${lastMove} ${refreshes} ${stamp}`;
  const { data, error } = useQuery(
    'changes.list',
    isShown && range ? { project, checkout, range } : undefined,
    version,
  );
  return { list: data?.range.from === range?.from ? data : undefined, error, version, refresh };
}
