import { KeyRound, ListChecks, Play, Plus, SearchX, ShieldCheck } from 'lucide-react';
import { type ReactNode, useDeferredValue, useMemo, useState } from 'react';
import { FEATURE_STATUSES, type FeatureRow, isPassing } from '#shared/features';
import { ChallengeButton } from '../challenge/ChallengeDialog';
import { openAppDialog } from '../existing-app/dialogs';
import { QaButton } from '../qa/QaButton';
import { NewRunButton } from '../run/RunPanel';
import { Button, EmptyState, IconButton, Select, TextField, Toolbar } from '../ui';
import { ExportButton } from './ExportButton';
import { FeatureDialog } from './FeatureDialog';
import { FeatureRows } from './FeatureRows';
import { type ShownStatus, shownStatusOf, STATUSES } from './status';
import styles from './Features.module.css';

interface FeatureListProps {
  project: string;
  rows: FeatureRow[];
  /** It stays mounted behind a feature's detail, to keep its filter and its place. */
  isHidden: boolean;
  isReplaying: boolean;
  onOpen: (key: string) => void;
  onReplayAll: () => void;
  onOpenSecrets: () => void;
}

export function FeatureList(props: FeatureListProps): ReactNode {
  const { project, rows, isHidden, isReplaying, onOpen, onReplayAll, onOpenSecrets } = props;
  const [status, setStatus] = useState<ShownStatus | 'all'>('all');
  const [query, setQuery] = useState('');
  const [isAdding, setAdding] = useState(false);
  const words = useDeferredValue(query).trim().toLowerCase();
  const groups = useMemo(() => Map.groupBy(rows, shownStatusOf), [rows]);
  const caveats = (['parked_regression', 'reworded', 'unreplayed'] as const).filter(
    (each) => groups.has(each) || each === status,
  );
  const shown = useMemo(
    () =>
      rows.filter(
        (row) =>
          (status === 'all' || shownStatusOf(row) === status) &&
          `${row.number} ${row.description} ${row.category}`.toLowerCase().includes(words),
      ),
    [rows, status, words],
  );
  const options = [
    { value: 'all', label: `All · ${rows.length}` } as const,
    ...[...FEATURE_STATUSES, ...caveats].map((value) => ({
      value,
      label: `${STATUSES[value].label} · ${groups.get(value)?.length ?? 0}`,
      description: STATUSES[value].meaning,
    })),
  ];
  const showAll = () => {
    setStatus('all');
    setQuery('');
  };

  return (
    <div className={styles.list} data-hidden={isHidden || undefined}>
      {rows.length > 0 && (
        <Toolbar>
          <Select
            label="Status"
            variant="ghost"
            size="sm"
            value={status}
            options={options}
            onChange={setStatus}
          />
          <TextField
            className={styles.filter}
            type="search"
            aria-label="Filter features"
            placeholder="Filter"
            value={query}
            onChange={(event) => setQuery(event.target.value)}
          />
          <Button
            size="sm"
            variant="ghost"
            icon={Play}
            disabled={
              isReplaying ||
              !rows.some((row) => row.caveat || isPassing(row.status) || row.status === 'regressed')
            }
            onClick={onReplayAll}
          >
            Replay all
          </Button>
          <IconButton
            size="sm"
            icon={ShieldCheck}
            label="Cover this app"
            onClick={() => openAppDialog('cover')}
          />
          <QaButton project={project} inToolbar />
          <ChallengeButton project={project} />
          <ExportButton project={project} />
          <IconButton size="sm" icon={KeyRound} label="Secrets" onClick={onOpenSecrets} />
          <IconButton size="sm" icon={Plus} label="Add a feature" onClick={() => setAdding(true)} />
        </Toolbar>
      )}
      {rows.length === 0 ? (
        <EmptyState
          icon={ListChecks}
          title="No features yet"
          action={
            <>
              <NewRunButton />
              <Button icon={ShieldCheck} onClick={() => openAppDialog('cover')}>
                Cover this app
              </Button>
              <Button icon={Plus} onClick={() => setAdding(true)}>
                Add a feature
              </Button>
              <QaButton project={project} />
            </>
          }
        >
          Give a run your goal, and it writes the list, or cover what the app does already. A feature counts
          as done only once Relevo has replayed its check.
        </EmptyState>
      ) : shown.length === 0 ? (
        <EmptyState
          icon={SearchX}
          title="No feature matches"
          action={<Button onClick={showAll}>Show all</Button>}
        />
      ) : (
        <FeatureRows project={project} rows={shown} isHidden={isHidden} onOpen={onOpen} />
      )}
      {isAdding && <FeatureDialog project={project} onClose={() => setAdding(false)} onSaved={onOpen} />}
    </div>
  );
}
