import { ShieldCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { DATA_WARNING } from '#shared/features';
import type { FeatureOverview } from '#shared/ipc/features';
import { SuiteBar } from '../existing-app/SuiteBar';
import { QaNotices } from '../qa/QaNotices';
import { RunPanel } from '../run/RunPanel';
import { invoke, useQuery } from '../state/bridge';
import { Button, CodeBlock, Confirmation, formatCost, Notice, ProgressBar, Spinner, Toolbar } from '../ui';
import { FeatureDetailView } from './FeatureDetailView';
import { FeatureList } from './FeatureList';
import { useOpenFeature } from './open-feature';
import { ParkedNotice } from './ParkedQuestion';
import { RewordedNotice } from './RewordingQuestion';
import { SecretsDialog } from './SecretsDialog';
import { useFeatureVersion } from './use-features';
import { type Replays, useReplays } from './use-replay';
import { WaitingNotices } from './WaitingNotices';
import styles from './Features.module.css';

export function FeaturesPane({ project }: { project: string }): ReactNode {
  const version = useFeatureVersion(project);
  const { data: overview, error } = useQuery('features.overview', { project }, version);
  const replays = useReplays(project);
  const [openKey, setOpenKey] = useOpenFeature(project);
  const [showsSecrets, setShowsSecrets] = useState(false);
  const [heldReplay, setHeldReplay] = useState<Parameters<Replays['start']>>();
  if (!overview)
    return (
      <div className={styles.notices}>
        {error ? <Notice tone="danger">{error}</Notice> : <Spinner label="Loading" />}
      </div>
    );

  const { rows, waiting, listError, owesWarning, suite, covering } = overview;
  const open = rows.find(({ key }) => key === openKey);
  const replay: Replays['start'] = (...request) =>
    owesWarning ? setHeldReplay(request) : replays.start(...request);
  const isReplaying = overview.replay !== undefined;
  return (
    <div className={styles.pane}>
      {!open && <RunPanel project={project} rows={rows} />}
      {!open && suite && <SuiteBar project={project} suite={suite} />}
      <ReplayBar project={project} progress={overview.replay} />
      <div className={styles.notices}>
        {listError && (
          <Notice tone="danger" title="The features cannot be read">
            {listError} Fix the file in your editor, and this pane will follow.
          </Notice>
        )}
        {replays.problem && (
          <Notice
            tone="danger"
            title="Nothing could be replayed"
            actions={
              <Button size="sm" onClick={replays.dismissProblem}>
                Dismiss
              </Button>
            }
          >
            <CodeBlock code={replays.problem} maxHeightPx={120} />
          </Notice>
        )}
        {covering && (
          <Notice
            icon={ShieldCheck}
            actions={
              <Button size="sm" onClick={() => void invoke('cover.stop', { project })}>
                Stop covering
              </Button>
            }
          >
            Covering the app: {formatCost(covering.spentUsd)} of {formatCost(covering.limitUsd)} spent.
          </Notice>
        )}
        {!open && (
          <>
            <RewordedNotice rows={rows} onOpen={setOpenKey} />
            <WaitingNotices project={project} waiting={waiting} onOpenSecrets={() => setShowsSecrets(true)} />
            <ParkedNotice project={project} rows={rows} />
            {!listError && <QaNotices project={project} version={version} />}
          </>
        )}
      </div>
      {open && (
        <FeatureDetailView
          project={project}
          row={open}
          total={rows.length}
          version={version}
          onOpen={setOpenKey}
          onReplay={replay}
          isReplaying={isReplaying}
        />
      )}
      {!listError && (
        <FeatureList
          project={project}
          rows={rows}
          isHidden={open !== undefined}
          isReplaying={isReplaying}
          onOpen={setOpenKey}
          onReplayAll={() => replay()}
          onOpenSecrets={() => setShowsSecrets(true)}
        />
      )}
      {showsSecrets && (
        <SecretsDialog
          project={project}
          missing={waiting.missingSecrets}
          version={version}
          onClose={() => setShowsSecrets(false)}
        />
      )}
      {heldReplay && (
        <Confirmation
          title="Checks will change this app’s data"
          description={DATA_WARNING}
          action="Replay"
          onClose={() => setHeldReplay(undefined)}
          onAgree={() => replays.start(...heldReplay)}
        />
      )}
    </div>
  );
}

function ReplayBar({
  project,
  progress,
}: {
  project: string;
  progress: FeatureOverview['replay'];
}): ReactNode {
  if (!progress) return null;
  const { done, total } = progress;
  return (
    <Toolbar>
      <div className={styles.replayBar}>
        <Spinner />
        <span>{total === 1 ? 'Replaying the check' : `Replayed ${done} of ${total}`}</span>
        <ProgressBar label="Replay" value={done} max={total} />
      </div>
      <Button size="sm" onClick={() => void invoke('features.stopReplay', { project })}>
        Stop
      </Button>
    </Toolbar>
  );
}
