import { useEffect, useState, type ReactNode } from 'react';
import { useProjectInfo } from '../state/app';
import { invoke } from '../state/bridge';
import { focusMessageBox } from '../state/drafts';
import { Button, CodeBlock, Dialog } from '../ui';

export function TrustDialog({ project }: { project: string }): ReactNode {
  const info = useProjectInfo(project);
  const [isDeclined, setDeclined] = useState(false);
  const isAsking = info?.trusted === false && !isDeclined;
  useEffect(() => (isAsking ? () => void setTimeout(focusMessageBox) : undefined), [isAsking]);
  if (!isAsking) return null;
  return (
    <Dialog
      title={`Do you trust ${info.name}?`}
      description="A project's scripts run on your computer, and its files can instruct the agent. Until you trust this folder, the agent can only read it."
      onClose={() => setDeclined(true)}
      footer={
        <>
          <Button onClick={() => setDeclined(true)}>Only read it</Button>
          <Button variant="primary" onClick={() => void invoke('app.trustProject', { project })}>
            Trust folder
          </Button>
        </>
      }
    >
      <CodeBlock code={info.root} copyable={false} />
    </Dialog>
  );
}
