import { CircleCheck, CircleDashed, CircleX, Pencil } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { formatDuration } from '#shared/format';
import type { SuiteResult, SuiteState } from '#shared/suite';
import { useAttempt } from '../state/attempt';
import { invoke } from '../state/bridge';
import { showToast } from '../state/toasts';
import {
  Button,
  CodeBlock,
  Dialog,
  formatCount,
  formatTimeAgo,
  IconButton,
  Spinner,
  Toolbar,
  VisibleText,
} from '../ui';
import { openAppDialog } from './dialogs';
import styles from './ExistingApp.module.css';

const OUTPUT_HEIGHT_PX = 320;

function statusOf({ latest, isRunning }: SuiteState): { icon: ReactNode; text: string } {
  if (isRunning) return { icon: <Spinner />, text: 'Running the tests' };
  if (!latest) return { icon: <CircleDashed className="muted" />, text: 'Tests not run yet' };
  if (!latest.failure) return { icon: <CircleCheck color="var(--success)" />, text: 'Tests passed' };
  const { length } = latest.failedTests;
  return {
    icon: <CircleX color="var(--danger)" />,
    text: `${length > 0 ? formatCount(length, 'test') : 'Tests'} failed`,
  };
}

/** How the project's own tests stood when they last ran. */
export function SuiteBar({ project, suite }: { project: string; suite: SuiteState }): ReactNode {
  const { command, latest, isRunning } = suite;
  const [showsResult, setShowsResult] = useState(false);
  const { icon, text } = statusOf(suite);
  const own = useAttempt();
  const run = () =>
    own.attempt(() =>
      invoke('suite.run', { project }).catch((error: Error) => showToast(error.message, 'danger')),
    );
  return (
    <Toolbar>
      <div className={styles.suite}>
        {icon}
        <output>{text}</output>
        <span className="muted truncate" title={command}>
          {latest && !isRunning && `${formatTimeAgo(latest.at)} · `}
          <code>{command}</code>
        </span>
      </div>
      {latest && (
        <Button size="sm" variant="ghost" onClick={() => setShowsResult(true)}>
          Output
        </Button>
      )}
      {own.isBusy ? (
        <Button size="sm" variant="ghost" onClick={() => void invoke('suite.stop', { project })}>
          Stop the tests
        </Button>
      ) : (
        <Button size="sm" variant="ghost" disabled={isRunning} onClick={run}>
          Run tests
        </Button>
      )}
      <IconButton
        size="sm"
        icon={Pencil}
        label="Edit the start and test commands"
        onClick={() => openAppDialog('commands')}
      />
      {showsResult && latest && <ResultDialog result={latest} onClose={() => setShowsResult(false)} />}
    </Toolbar>
  );
}

function ResultDialog({ result, onClose }: { result: SuiteResult; onClose: () => void }): ReactNode {
  const { command, failure = 'passed', failedTests, output, durationMs } = result;
  return (
    <Dialog
      title="The project’s tests"
      description={`${command} ${failure}. It took ${formatDuration(durationMs)}.`}
      size="lg"
      onClose={onClose}
    >
      <div className={styles.result}>
        {failedTests.length > 0 && (
          <ul aria-label="Failed tests">
            {failedTests.map((name, index) => (
              <li key={index}>
                <VisibleText text={name} />
              </li>
            ))}
          </ul>
        )}
        <CodeBlock code={output || 'It printed nothing.'} maxHeightPx={OUTPUT_HEIGHT_PX} />
      </div>
    </Dialog>
  );
}
