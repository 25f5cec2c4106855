import { Bomb } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { DEFAULT_CHALLENGE_MINUTES, describeScore } from '#shared/challenge';
import { useFeatureVersion } from '../features/use-features';
import { useAttempt } from '../state/attempt';
import { invoke, useQuery } from '../state/bridge';
import { Button, Dialog, IconButton, Notice, ProgressBar, Spinner, VisibleText } from '../ui';
import { Survivors } from './Survivors';
import styles from './Challenge.module.css';

const TITLE = 'Challenge the checks';

export function ChallengeButton({ project }: { project: string }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <IconButton size="sm" icon={Bomb} label={TITLE} onClick={() => setOpen(true)} />
      {isOpen && <ChallengeDialog project={project} onClose={() => setOpen(false)} />}
    </>
  );
}

function ChallengeDialog({ project, onClose }: { project: string; onClose: () => void }): ReactNode {
  const { scores = [], progress } =
    useQuery('features.scores', { project }, useFeatureVersion(project)).data ?? {};
  const { error, attempt } = useAttempt();
  const [ending, setEnding] = useState<string>();
  const start = () =>
    attempt(async () => {
      setEnding(undefined);
      setEnding(await invoke('features.challenge', { project }));
    });
  const footer = progress ? (
    <Button onClick={() => void invoke('features.stopReplay', { project })}>Stop</Button>
  ) : (
    <Button variant="primary" onClick={start}>
      Plant faults
    </Button>
  );
  return (
    <Dialog
      title={TITLE}
      size="md"
      description={`Relevo breaks a copy of the app, one fault at a time, with no secrets and no network, for up to ${DEFAULT_CHALLENGE_MINUTES} minutes. It uses no tokens. Some faults are harmless.`}
      footer={footer}
      onClose={onClose}
    >
      {progress && (
        <div className={styles.progress}>
          <Spinner />
          <span>
            {progress.total > 0
              ? `Tried ${progress.done} of ${progress.total}`
              : 'Starting a copy of the app'}
          </span>
          <ProgressBar label="Planted faults" value={progress.done} max={progress.total || 1} />
        </div>
      )}
      {error && <Notice tone="danger">{error}</Notice>}
      {ending && <Notice>{ending}</Notice>}
      {scores.map((score) => (
        <section key={score.key ?? ''} className={styles.score}>
          <header>
            <h3 className="truncate">
              <VisibleText
                text={score.feature ? `${score.feature.number}. ${score.feature.description}` : 'Other code'}
              />
            </h3>
            {score.feature && <span>{describeScore(score)}</span>}
          </header>
          {score.skipped && <p className="muted">{score.skipped}</p>}
          <Survivors project={project} score={score} onSent={onClose} />
        </section>
      ))}
    </Dialog>
  );
}
