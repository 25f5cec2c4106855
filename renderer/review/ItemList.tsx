import { Files, GitCommitHorizontal, Undo2 } from 'lucide-react';
import type { KeyboardEvent, ReactNode } from 'react';
import { isPassing } from '#shared/features';
import type { ReviewItem } from '#shared/review';
import { STATUSES, StatusIcon } from '../features/status';
import { VisibleText } from '../ui';
import styles from './Review.module.css';

const WHOLE_BRANCH = 'all';

interface ItemListProps {
  items: ReviewItem[];
  /** With none, the whole branch is shown. */
  chosen?: ReviewItem;
  hasWhole: boolean;
  onChoose: (id: string) => void;
}

function moveWithArrows(event: KeyboardEvent<HTMLButtonElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const rows = [...(event.currentTarget.parentElement?.querySelectorAll('button') ?? [])];
  const next = rows[rows.indexOf(event.currentTarget) + step];
  next?.focus();
  next?.click();
}

function markOf({ features, isDropped }: ReviewItem): { icon: ReactNode; label?: string } {
  const status = (features.find((feature) => !isPassing(feature.status)) ?? features[0])?.status;
  if (isDropped) return { icon: <Undo2 />, label: 'Dropped' };
  return status
    ? { icon: <StatusIcon status={status} />, label: STATUSES[status].label }
    : { icon: <GitCommitHorizontal /> };
}

export function ItemList({ items, chosen, hasWhole, onChoose }: ItemListProps): ReactNode {
  const row = (id: string, content: ReactNode) => {
    const isChosen = id === (chosen?.id ?? WHOLE_BRANCH);
    return (
      <button
        key={id}
        type="button"
        aria-current={isChosen}
        tabIndex={isChosen || !chosen ? 0 : -1}
        onClick={() => onChoose(id)}
        onKeyDown={moveWithArrows}
      >
        {content}
      </button>
    );
  };
  const rows = (some: ReviewItem[]) =>
    some.map((item) => {
      const { icon, label } = markOf(item);
      return row(
        item.id,
        <>
          {icon}
          <span className="truncate" title={item.title} data-dropped={item.isDropped}>
            <VisibleText text={item.title} />
          </span>
          <span className="visually-hidden">{label}</span>
        </>,
      );
    });
  const { features, others } = Object.groupBy(items, (item) =>
    item.features.length > 0 ? 'features' : 'others',
  );
  return (
    <nav className={styles.items} aria-label="Work on the branch">
      {hasWhole &&
        row(
          WHOLE_BRANCH,
          <>
            <Files />
            All changes
          </>,
        )}
      {features && <h3>Features</h3>}
      {features && rows(features)}
      {others && <h3>Other commits</h3>}
      {others && rows(others)}
    </nav>
  );
}
