import { useEffect, useState } from 'react';
import type { ChangeList, Range } from '#shared/ipc/changes';
import { useQuery } from '../state/bridge';
import { usePaneShown } from '../state/layout';
import { useActiveView } from '../state/session-views';

const MOVES_FILES = new Set(['checkpoint', 'rewound', 'turn_ended']);

interface Changes {
  /** Missing until the answer for this very range has come. */
  list?: ChangeList;
  error?: string;
  /** Differs whenever the files may have. */
  version: string;
  refresh: () => void;
}

/** The changes in a range, read again when the agent changes files and when the user comes back to the pane. */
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

  const version = `${lastMove} ${refreshes}`;
  const { data, error } = useQuery(
    'changes.list',
    isShown && range ? { project, checkout, range } : undefined,
    version,
  );
  return { list: data?.range.from === range?.from ? data : undefined, error, version, refresh };
}
