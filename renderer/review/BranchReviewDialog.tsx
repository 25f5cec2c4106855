import { GitBranch, GitMerge, GitPullRequest, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { OpenReview, Review, ReviewItem } from '#shared/review';
import { useAttempt } from '../state/attempt';
import { invoke, useQuery } from '../state/bridge';
import { Button, CodeBlock, Dialog, EmptyState, FormDialog, Notice, Spacer, Spinner } from '../ui';
import { DropDialog } from './DropDialog';
import { ItemDetail } from './ItemDetail';
import { ItemList } from './ItemList';
import { PullRequestDialog } from './PullRequestDialog';
import styles from './Review.module.css';

interface BranchReviewProps {
  project: string;
  /** With none, the present run. */
  run?: number;
  /** Changes when the run does. */
  version: string;
  isRunning: boolean;
  onClose: () => void;
}

type Asking = { about: 'discard' | 'pull request' } | { about: 'drop'; item: ReviewItem };

function describeBranch({ branch, base, features }: OpenReview): string {
  const proven = `${features.passing} of ${features.total} features pass on ${branch}`;
  if (!base) return `${proven}. The run committed straight to it, so there is nothing to merge.`;
  if (base.isMerged) return `${proven}, and ${base.branch} has all of it.`;
  return base.canFastForward
    ? `${proven}. ${base.branch} can be fast-forwarded to it.`
    : `${proven}. ${base.branch} has moved on, so merging makes a merge commit, on which no check has been replayed.`;
}

export function BranchReviewDialog({
  project,
  run,
  version,
  isRunning,
  onClose,
}: BranchReviewProps): ReactNode {
  const { data: review, error, reload } = useQuery('review.open', { project, run }, version);
  const [chosen, setChosen] = useState<string>();
  const [asking, setAsking] = useState<Asking>();
  /** What the last action did. */
  const [outcome, setOutcome] = useState<{ text: string; url?: string; isWarning?: boolean }>();
  const action = useAttempt();
  function conclude(next: typeof outcome): void {
    action.attempt(() => Promise.resolve(setOutcome(next)));
  }
  function act(work: () => Promise<string>): void {
    setOutcome(undefined);
    action.attempt(() =>
      work()
        .then((text) => setOutcome({ text }))
        .finally(reload),
    );
  }
  function stopAsking(): void {
    setAsking(undefined);
    reload();
  }

  const open = review?.state === 'present' ? review : undefined;
  const seen = { project, run, tip: open?.tip ?? '' };
  const isLocked = isRunning || action.isBusy;
  const item = open?.items.find(
    ({ id }) => id === (chosen ?? open.items.find((each) => each.features.length > 0)?.id),
  );
  const footer = open?.base && (
    <>
      {open.isRelevos && (
        <Button icon={Trash2} disabled={isLocked} onClick={() => setAsking({ about: 'discard' })}>
          Discard…
        </Button>
      )}
      <Spacer />
      <Button
        icon={GitPullRequest}
        disabled={isLocked || open.base.isMerged}
        onClick={() => setAsking({ about: 'pull request' })}
      >
        Open a pull request…
      </Button>
      <Button
        variant="primary"
        icon={GitMerge}
        busy={action.isBusy}
        disabled={isLocked || open.base.isMerged}
        onClick={() => act(() => invoke('review.merge', seen))}
      >
        Merge into {open.base.branch}
      </Button>
    </>
  );
  const { url } = outcome ?? {};
  return (
    <Dialog
      title="Review the branch"
      description={open && describeBranch(open)}
      size="xl"
      onClose={onClose}
      footer={footer}
    >
      {isRunning && <Notice>A run is under way. Pause it to merge, drop or discard.</Notice>}
      {(error ?? action.error) && <Notice tone="danger">{error ?? action.error}</Notice>}
      {outcome && (
        <output>
          <Notice
            tone={outcome.isWarning ? 'warning' : 'success'}
            actions={
              url && (
                <Button size="sm" onClick={() => void invoke('app.openExternal', { url })}>
                  Open it
                </Button>
              )
            }
          >
            {outcome.text}
          </Notice>
        </output>
      )}
      {!review && !error && <Spinner label="Reading the branch" />}
      {review && review.state !== 'present' && (
        <NoBranch
          review={review}
          isLocked={isLocked}
          onRestore={() => act(() => invoke('review.restore', { project, run }))}
        />
      )}
      {open?.items.length === 0 && (
        <EmptyState icon={GitBranch} title="Nothing has landed yet">
          A session’s work shows here once it is committed to {open.branch}.
        </EmptyState>
      )}
      {open && open.items.length > 0 && (
        <div className={styles.review}>
          <ItemList
            items={open.items}
            chosen={item}
            hasWhole={open.since !== undefined}
            onChoose={setChosen}
          />
          <ItemDetail
            key={item?.id}
            project={project}
            review={open}
            item={item}
            isLocked={isLocked}
            onDrop={(dropped) => setAsking({ about: 'drop', item: dropped })}
          />
        </div>
      )}
      {asking?.about === 'drop' && (
        <DropDialog seen={seen} item={asking.item} onDropped={conclude} onClose={stopAsking} />
      )}
      {asking?.about === 'pull request' && (
        <PullRequestDialog seen={seen} onOpened={conclude} onClose={stopAsking} />
      )}
      {asking?.about === 'discard' && open?.base && (
        <FormDialog
          title={`Discard ${open.branch}?`}
          description={`If your folder is on it, it goes back to ${open.base.branch}, with your uncommitted changes. The commits are kept, and you can restore the branch from this review.`}
          action="Discard the branch"
          onSubmit={() => invoke('review.discard', seen).then(() => conclude(undefined))}
          onClose={stopAsking}
        />
      )}
    </Dialog>
  );
}

interface NoBranchProps {
  review: Exclude<Review, OpenReview>;
  isLocked: boolean;
  onRestore: () => void;
}

function NoBranch({ review, isLocked, onRestore }: NoBranchProps): ReactNode {
  if (review.state === 'none') {
    return (
      <EmptyState icon={GitBranch} title="No run has a branch yet">
        Start a run from the Features pane, and review its work here.
      </EmptyState>
    );
  }
  if (review.state === 'deleted') {
    return (
      <EmptyState icon={GitBranch} title={`There is no branch ${review.branch} any more`}>
        It was deleted or renamed outside Relevo. The run’s report names each session’s commit.
      </EmptyState>
    );
  }
  const restore = (
    <Button disabled={isLocked} onClick={onRestore}>
      Restore the branch
    </Button>
  );
  return (
    <div className={styles.discarded}>
      <EmptyState icon={Trash2} title={`${review.branch} is discarded`} action={restore}>
        Its commits are kept. Restore it here, or with the command below.
      </EmptyState>
      <CodeBlock code={`git branch ${review.branch} ${review.ref}`} language="bash" />
    </div>
  );
}
