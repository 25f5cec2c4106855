import { ScanSearch } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { AppReadiness } from '#shared/recording';
import { invoke } from '../state/bridge';
import { useFollowed } from '../state/followed';
import { Button, IconButton } from '../ui';
import { ExploreDialog } from './ExploreDialog';

const LABEL = 'QA this app';

export function QaButton({ project, inToolbar }: { project: string; inToolbar?: boolean }): ReactNode {
  const [readiness, setReadiness] = useState<AppReadiness>();
  const isRunning = useFollowed('qa.state', project)?.running !== undefined;
  const button = {
    icon: ScanSearch,
    disabled: isRunning,
    onClick: () => void invoke('recorder.readiness', { project }).then(setReadiness),
  };
  return (
    <>
      {inToolbar ? <IconButton size="sm" label={LABEL} {...button} /> : <Button {...button}>{LABEL}</Button>}
      {readiness && (
        <ExploreDialog
          project={project}
          kind="qa"
          readiness={readiness}
          onClose={() => setReadiness(undefined)}
        />
      )}
    </>
  );
}
