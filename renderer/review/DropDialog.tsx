import { type ReactNode, useState } from 'react';
import type { Breakage, ReviewItem } from '#shared/review';
import { useAttempt } from '../state/attempt';
import { invoke } from '../state/bridge';
import { Button, CodeBlock, Dialog, formatCount, Notice } from '../ui';
import { Activity, type Seen } from './Activity';

interface DropDialogProps {
  seen: Seen;
  item: ReviewItem;
  onDropped: (outcome: { text: string; isWarning: boolean }) => void;
  onClose: () => void;
}

export function DropDialog({ seen, item, onDropped, onClose }: DropDialogProps): ReactNode {
  const { project } = seen;
  const [breakage, setBreakage] = useState<Breakage>();
  const { error, isBusy, attempt } = useAttempt();
  async function drop(): Promise<void> {
    const despite = breakage?.features.map(({ key }) => key);
    const outcome = await invoke('review.drop', { ...seen, item: item.id, despite });
    if (outcome?.status === 'held') return setBreakage(outcome.breakage);
    if (outcome) onDropped({ text: outcome.text, isWarning: breakage !== undefined });
    onClose();
  }
  // A drop that is past its replay still lands, and the dialog closes on whichever came about.
  const cancel = () => (isBusy ? void invoke('review.stop', { project }) : onClose());
  const footer = (
    <>
      <Button onClick={cancel}>Cancel</Button>
      <Button variant="danger" busy={isBusy} onClick={() => attempt(drop)}>
        {breakage ? 'Drop it anyway' : 'Drop it'}
      </Button>
    </>
  );
  const { features, commits } = item;
  const subject =
    features.length > 1
      ? `These ${features.length} features were proven together, and go`
      : 'The feature goes';
  return (
    <Dialog
      title={`Drop “${item.title}”?`}
      description={`${subject} back to failing, and a new commit reverts ${formatCount(commits.length, 'commit')}. The other checks are replayed first.`}
      size="md"
      footer={footer}
      onClose={cancel}
    >
      {features.length > 1 && <p>{features.map(({ description }) => description).join('; ')}</p>}
      {isBusy && <Activity project={project} />}
      {error && <Notice tone="danger">{error}</Notice>}
      {breakage && (
        <Notice tone="warning" title="Nothing has changed yet, since this fails without it">
          {breakage.features.map(({ key, description, failure }) => (
            <div key={key}>
              <p>{description}</p>
              <CodeBlock code={failure} maxHeightPx={120} />
            </div>
          ))}
          {breakage.problem && <CodeBlock code={breakage.problem} maxHeightPx={160} />}
        </Notice>
      )}
    </Dialog>
  );
}
