import { GitCommitHorizontal } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type Culprit, describeCulprit } from '#shared/features';
import { useAttempt } from '../state/attempt';
import { invoke, usePush } from '../state/bridge';
import { Button, Notice, VisibleText } from '../ui';

interface CulpritNoticeProps {
  project: string;
  featureKey: string;
  brokenBy: Culprit | undefined;
}

/** For a regression: the commit that broke it, or the way to find that. */
export function CulpritNotice({ project, featureKey: key, brokenBy }: CulpritNoticeProps): ReactNode {
  const [found, setFound] = useState<Culprit>();
  const [trying, setTrying] = useState<string>();
  const { error, isBusy, attempt } = useAttempt();
  usePush('features.bisecting', (push) => push.project === project && setTrying(push.text));
  const culprit = brokenBy ?? found;
  const find = () => attempt(async () => setFound(await invoke('features.bisect', { project, key })));
  const actions = isBusy ? (
    <Button size="sm" onClick={() => void invoke('features.stopReplay', { project })}>
      Stop
    </Button>
  ) : (
    !brokenBy && (
      <Button size="sm" onClick={find}>
        Find the commit
      </Button>
    )
  );
  const said = culprit ? describeCulprit(culprit) : 'Relevo can replay it on earlier commits, in a copy.';
  return (
    <Notice icon={GitCommitHorizontal} tone={error ? 'danger' : 'neutral'} actions={actions}>
      <VisibleText text={isBusy ? (trying ?? 'Copying the project…') : (error ?? said)} />
    </Notice>
  );
}
