import { Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { FEATURE_LIST_FILE, PROGRESS_FILE, RELEVO_FOLDER } from '#shared/features';
import type { FileChange } from '#shared/ipc/changes';
import type { OpenReview, ReviewedFeature, ReviewItem } from '#shared/review';
import { FileLabel } from '../changes/FileSection';
import { STATUSES } from '../features/status';
import { useQuery } from '../state/bridge';
import { Badge, Button, CodeBlock, DiffView, Filmstrip, Fold, Notice, Spinner, VisibleText } from '../ui';
import styles from './Review.module.css';

const SHORT_COMMIT_LENGTH = 7;
const MAX_FILES_OPEN_AT_FIRST = 10;
const MAX_LINES_OPEN_AT_FIRST = 300;

interface Commits {
  project: string;
  from?: string;
  to: string;
}

interface ItemDetailProps {
  project: string;
  review: OpenReview;
  /** With none, the whole branch. */
  item?: ReviewItem;
  isLocked: boolean;
  onDrop: (item: ReviewItem) => void;
}

export function ItemDetail({
  project,
  review: { tip, since },
  item,
  isLocked,
  onDrop,
}: ItemDetailProps): ReactNode {
  const canDrop = item && item.features.length > 0 && !item.isDropped && !item.isMerged;
  const features = item && !item.isDropped ? item.features : [];
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must be able to scroll it
    <section className={styles.detail} aria-label="The chosen work" tabIndex={0}>
      <header>
        <h3>
          <VisibleText text={item?.title ?? 'All changes'} />
        </h3>
        {item?.isDropped && <Badge>Dropped</Badge>}
        {item?.isMerged && <Badge tone="accent">Merged</Badge>}
        {canDrop && (
          <Button size="sm" icon={Undo2} disabled={isLocked} onClick={() => onDrop(item)}>
            Drop…
          </Button>
        )}
      </header>
      {features.map((feature) => (
        <Proof
          key={feature.key}
          project={project}
          tip={tip}
          feature={feature}
          isNamed={features.length > 1}
        />
      ))}
      {!item && <Changes project={project} from={since} to={tip} />}
      {item?.commits.map(({ id, subject }) => (
        <div key={id}>
          <p className={`truncate ${styles.commit}`}>
            <code>{id.slice(0, SHORT_COMMIT_LENGTH)}</code> <VisibleText text={subject} />
          </p>
          <Changes project={project} to={id} />
        </div>
      ))}
    </section>
  );
}

interface ProofProps {
  project: string;
  tip: string;
  feature: ReviewedFeature;
  isNamed: boolean;
}

function Proof({ project, tip, feature: { key, description, status }, isNamed }: ProofProps): ReactNode {
  const { data: proof, error } = useQuery('review.proof', { project, tip, key });
  if (!proof) return error ? <Notice tone="danger">{error}</Notice> : <Spinner label="Reading the proof" />;
  return (
    <div className={styles.proof}>
      {proof.frames.length > 0 && <Filmstrip frames={proof.frames} firstNumber={0} />}
      <div>
        {isNamed && (
          <h4>
            <VisibleText text={description} />
          </h4>
        )}
        <p className={styles.labels}>
          {[{ text: STATUSES[status].label, tone: STATUSES[status].tone }, ...proof.labels].map(
            ({ text, tone }) => (
              <Badge key={text} tone={tone}>
                {text}
              </Badge>
            ),
          )}
        </p>
        {proof.check.length === 0 && <p className="muted">No check has passed on this work.</p>}
        <ol>
          {proof.check.map((step, index) => (
            <li key={index}>
              <VisibleText text={step} />
            </li>
          ))}
        </ol>
        {proof.output && <CodeBlock code={proof.output} maxHeightPx={120} />}
      </div>
    </div>
  );
}

const isRelevos = ({ path }: FileChange): boolean =>
  [FEATURE_LIST_FILE, PROGRESS_FILE, RELEVO_FOLDER].includes(path.split('/')[0] ?? '');

/** The app's files come first, and Relevo's own stay folded. */
function Changes(commits: Commits): ReactNode {
  const { data: files, error } = useQuery('review.changes', commits);
  if (!files) return error ? <Notice tone="danger">{error}</Notice> : <Spinner label="Reading the changes" />;
  if (files.length === 0) return <p className="muted">No file of this project has changed.</p>;
  return (
    <div>
      {files
        .toSorted((a, b) => Number(isRelevos(a)) - Number(isRelevos(b)))
        .map((file, index) => (
          <ChangedFile
            key={file.path}
            commits={commits}
            file={file}
            mayStartOpen={index < MAX_FILES_OPEN_AT_FIRST && !isRelevos(file)}
          />
        ))}
    </div>
  );
}

function ChangedFile({
  commits,
  file,
  mayStartOpen,
}: {
  commits: Commits;
  file: FileChange;
  mayStartOpen: boolean;
}): ReactNode {
  const { path, lines } = file;
  const state = useState(
    mayStartOpen && lines !== undefined && lines.added + lines.removed <= MAX_LINES_OPEN_AT_FIRST,
  );
  return (
    <Fold summary={<FileLabel file={file} />} state={state}>
      {lines ? (
        <Patch {...commits} path={path} />
      ) : (
        <p className="muted">A binary file has no lines to show.</p>
      )}
    </Fold>
  );
}

function Patch(file: Commits & { path: string }): ReactNode {
  const { data, error } = useQuery('review.patch', file);
  if (!data) return error ? <Notice tone="danger">{error}</Notice> : <Spinner label="Reading the diff" />;
  if (data.patch === undefined)
    return <p className="muted">This diff is too long to show. Read it with git.</p>;
  return <DiffView patch={data.patch} path={file.path} />;
}
