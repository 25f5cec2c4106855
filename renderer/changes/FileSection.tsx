import { ChevronRight, Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { FileChange, Range } from '#shared/ipc/changes';
import { useQuery } from '../state/bridge';
import { Badge, type DiffLine, DiffView, IconButton, OpenInEditor, Spinner, VisibleText } from '../ui';
import { LineComment } from './LineComment';
import styles from './Changes.module.css';

const MAX_LINES_OPEN_AT_FIRST = 300;

interface FileProps {
  project: string;
  checkout: string;
  range: Range;
  file: FileChange;
  version: string;
}

interface FileSectionProps extends FileProps {
  mayStartOpen: boolean;
  revertLabel?: string;
  onRevert?: () => void;
}

export function FileSection(props: FileSectionProps): ReactNode {
  const { file, mayStartOpen, revertLabel = `Revert ${file.path}`, onRevert } = props;
  const { path, status, lines } = file;
  const isShort = lines !== undefined && lines.added + lines.removed <= MAX_LINES_OPEN_AT_FIRST;
  const [isOpen, setOpen] = useState(mayStartOpen && isShort && status !== 'deleted');
  return (
    <section className={styles.file} aria-label={path}>
      <div className={styles.fileHead}>
        <button
          type="button"
          className={styles.fileToggle}
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          <ChevronRight />
          <FileLabel file={file} />
        </button>
        {status !== 'deleted' && <OpenInEditor project={props.project} path={path} />}
        {onRevert && <IconButton icon={Undo2} size="sm" label={revertLabel} onClick={onRevert} />}
      </div>
      {isOpen &&
        (lines ? (
          <FileDiff {...props} />
        ) : (
          <p className={styles.remark}>A binary file has no lines to show.</p>
        ))}
    </section>
  );
}

export function FileLabel({ file: { path, status, lines } }: { file: FileChange }): ReactNode {
  const nameAt = path.lastIndexOf('/') + 1;
  return (
    <>
      <span className={styles.path} title={path}>
        <span className="truncate muted">
          <VisibleText text={path.slice(0, nameAt)} />
        </span>
        <span className="truncate">
          <VisibleText text={path.slice(nameAt)} />
        </span>
      </span>
      {status === 'added' && <Badge tone="success">New</Badge>}
      {status === 'deleted' && <Badge tone="danger">Deleted</Badge>}
      {lines ? <LineCounts {...lines} /> : <span className={styles.counts}>Binary</span>}
    </>
  );
}

export function LineCounts({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <span className={styles.counts}>
      {added > 0 && <span data-kind="added">+{added}</span>}
      {removed > 0 && <span data-kind="removed">−{removed}</span>}
    </span>
  );
}

function FileDiff({ project, checkout, range, file: { path }, version }: FileProps): ReactNode {
  // What lies between two checkpoints never changes.
  const { data, error } = useQuery('changes.patch', { project, checkout, range, path }, range.to ?? version);
  const [commented, setCommented] = useState<DiffLine>();
  if (!data) return <p className={styles.remark}>{error ?? <Spinner label="Reading the diff" />}</p>;
  if (data.patch === undefined)
    return <p className={styles.remark}>This diff is too long to show. Open the file in your editor.</p>;
  if (!data.patch.includes('\n@@'))
    return <p className={styles.remark}>No lines changed: the file is empty, or only its mode differs.</p>;
  return (
    <DiffView
      patch={data.patch}
      path={path}
      onComment={setCommented}
      renderBelow={(line) =>
        commented &&
        line.oldNumber === commented.oldNumber &&
        line.newNumber === commented.newNumber && (
          <LineComment
            project={project}
            path={path}
            line={commented}
            onDone={() => setCommented(undefined)}
          />
        )
      }
    />
  );
}
